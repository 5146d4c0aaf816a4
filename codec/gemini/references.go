package gemini

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// referencePattern matches {"$ref": displayName}, with which a function response refers to one of
// its own media parts. The API refuses a reference to a part that is missing.
const referencePattern lazyregexp.Regexp = `"\$ref"\s*:\s*("(?:[^"\\]|\\.)*")`

// displayNames returns the display names of a function response's parts, or nil if it has no parts.
func displayNames(r *wire.Request, response driver.Node) map[string]bool {
	var names map[string]bool
	for part := range r.Items(r.Get(response, "parts")) {
		if names == nil {
			names = make(map[string]bool)
		}
		names[r.Member(part, mediaPart+".displayName|display_name").String()] = true
	}
	return names
}

// unlinkMedia renames "$ref" to "omitted" in each reference to a part that rules have removed. The
// argument before holds the display names from before the removal.
func unlinkMedia(r *wire.Request, response driver.Node, before map[string]bool) {
	if before == nil || !r.Member(response, "response").Exists() {
		return
	}
	after, reference := displayNames(r, response), referencePattern.Compiled()
	r.Set(response, "response", reference.ReplaceAllFunc(r.Member(response, "response"), func(match []byte) []byte {
		name := chain.Value(reference.FindSubmatch(match)[1])
		if !before[name.String()] || after[name.String()] {
			return match
		}
		return append([]byte(`"omitted":`), name...)
	}))
}
