// Package texts has the defaults of mw.Placeholders that the repair of a session's file writes too.
package texts

// Each text is the default for the field that has its name.
const (
	OmittedContent = "[content omitted]"
	FailedTurn     = "[assistant turn failed before producing content]"
)
