package provider

import (
	"unique"

	"github.com/turnwash/turnwash/mw"
)

// Placeholders are the texts that rules write into a transcript. An empty field
// keeps its default, which docs/rules.md lists.
type Placeholders struct {
	MissingResult    string // the error result of a call that has none
	Aborted          string // MissingResult for the Responses API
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
	CutMedium        string // in place of an image or document that a limit or refusal took out
	CutMiddle        string // in place of the middle of a long text
	CutTurns         string // in place of the oldest turns
	Thought          string // before reasoning that is sent as text
}

var noPlaceholders = unique.Make(Placeholders{})

// toolLabels returns the labels for tool use that is sent as text.
func (t Placeholders) toolLabels() mw.ToolLabels {
	return mw.ToolLabels{Call: t.ToolCall, Result: t.ToolOutput}
}
