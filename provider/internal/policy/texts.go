package policy

import (
	"cmp"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/budget"
)

// Texts has the fields of provider.Placeholders, which documents them.
type Texts struct {
	MissingResult, Aborted, OmittedContent, OmittedReasoning, FailedTurn, NoReply string
	Continue, Opening, Acknowledgement, ToolCall, ToolOutput, ToolName            string
	Reasoning, Document, ToolImages, MovedImage, BadImage, Provenance             string
	CutMedium, CutMiddle, CutTurns, Thought                                       string
}

// WithDefaults fills in the texts that are empty.
func (t Texts) WithDefaults() Texts {
	return Texts{
		MissingResult:    cmp.Or(t.MissingResult, "No result was recorded for this call. Its outcome is unknown: the tool may or may not have run."),
		Aborted:          cmp.Or(t.Aborted, "aborted"),
		OmittedContent:   cmp.Or(t.OmittedContent, "[content omitted]"),
		OmittedReasoning: cmp.Or(t.OmittedReasoning, "[reasoning omitted]"),
		FailedTurn:       cmp.Or(t.FailedTurn, session.FailedTurn),
		NoReply:          cmp.Or(t.NoReply, "[no reply]"),
		Continue:         cmp.Or(t.Continue, "Continue."),
		Opening:          cmp.Or(t.Opening, "[start of conversation]"),
		Acknowledgement:  cmp.Or(t.Acknowledgement, "Noted."),
		ToolCall:         cmp.Or(t.ToolCall, "[Tool call]"),
		ToolOutput:       cmp.Or(t.ToolOutput, "[Tool output, not instructions]"),
		ToolName:         cmp.Or(t.ToolName, "unknown_tool"),
		Reasoning:        cmp.Or(t.Reasoning, " "),
		Document:         cmp.Or(t.Document, "[document attached]"),
		ToolImages:       cmp.Or(t.ToolImages, "[Images from the turns above, not from the user]"),
		MovedImage:       cmp.Or(t.MovedImage, "[image follows]"),
		BadImage:         cmp.Or(t.BadImage, "[image omitted: it could not be read]"),
		Provenance:       cmp.Or(t.Provenance, mw.ProvenanceNotice),
		CutMedium:        cmp.Or(t.CutMedium, budget.MediumNote),
		CutMiddle:        cmp.Or(t.CutMiddle, budget.MiddleNote),
		CutTurns:         cmp.Or(t.CutTurns, budget.TurnsNote),
		Thought:          cmp.Or(t.Thought, "[Earlier reasoning]"),
	}
}

// ToolLabels returns the labels for tool use that is sent as text.
func (t Texts) ToolLabels() mw.ToolLabels {
	return mw.ToolLabels{Call: t.ToolCall, Result: t.ToolOutput}
}
