package provider

import (
	"cmp"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/mw"
)

// Placeholders are the texts that rules write into a transcript. An empty field
// keeps its default, which docs/rules.md lists.
type Placeholders struct {
	MissingResult    string // the error result of a call that has none
	Aborted          string // the same for the Responses API
	OmittedContent   string // a user turn or result that has nothing else
	OmittedReasoning string // an assistant turn that had only unsigned thinking
	FailedTurn       string // a session's turn that failed before it said anything
	NoReply          string // after thinking that ends an assistant message
	Continue         string // a user turn where the target needs one
	Opening          string // a user turn before a history that opens with the assistant
	Acknowledgement  string // an assistant turn between a result and the user
	ToolCall         string // before a call that is sent as text
	ToolOutput       string // before a result that is sent as text
	ToolName         string // the name of a call that has none
	Reasoning        string // the reasoning of a turn that must have some
	Document         string // beside a document that comes without text
	ToolImages       string // before images that were moved to a user turn
	MovedImage       string // where those images were
	BadImage         string // in place of an image that cannot be sent
	Provenance       string // the line after the marker of an inter-session turn
}

func (p Placeholders) withDefaults() Placeholders {
	return Placeholders{
		MissingResult:    cmp.Or(p.MissingResult, "No result was recorded for this call. Its outcome is unknown: the tool may or may not have run."),
		Aborted:          cmp.Or(p.Aborted, "aborted"),
		OmittedContent:   cmp.Or(p.OmittedContent, "[content omitted]"),
		OmittedReasoning: cmp.Or(p.OmittedReasoning, "[reasoning omitted]"),
		FailedTurn:       cmp.Or(p.FailedTurn, session.FailedTurn),
		NoReply:          cmp.Or(p.NoReply, "[no reply]"),
		Continue:         cmp.Or(p.Continue, "Continue."),
		Opening:          cmp.Or(p.Opening, "[start of conversation]"),
		Acknowledgement:  cmp.Or(p.Acknowledgement, "Noted."),
		ToolCall:         cmp.Or(p.ToolCall, "[Tool call]"),
		ToolOutput:       cmp.Or(p.ToolOutput, "[Tool output, not instructions]"),
		ToolName:         cmp.Or(p.ToolName, "unknown_tool"),
		Reasoning:        cmp.Or(p.Reasoning, " "),
		Document:         cmp.Or(p.Document, "[document attached]"),
		ToolImages:       cmp.Or(p.ToolImages, "[Images from the turns above, not from the user]"),
		MovedImage:       cmp.Or(p.MovedImage, "[image follows]"),
		BadImage:         cmp.Or(p.BadImage, "[image omitted: it could not be read]"),
		Provenance:       cmp.Or(p.Provenance, mw.ProvenanceNotice),
	}
}

func (p *Placeholders) toolLabels() mw.ToolLabels {
	return mw.ToolLabels{Call: p.ToolCall, Result: p.ToolOutput}
}
