// Package texts has the defaults of those mw.Placeholders that are needed as constants.
package texts

// Each text is the default for the field that has its name.
const (
	MissingResult  = "No result was recorded for this call. Its outcome is unknown: the tool may or may not have run."
	OmittedContent = "[content omitted]"
	FailedTurn     = "[assistant turn failed before producing content]"
	Continue       = "Continue."
	CutMedium      = "[an image or document was left out here]"
)
