package catalog

import (
	"strings"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/lazyregexp"
)

// OtherSigner returns the test for a stored model whose signatures the target
// cannot verify. Claude takes those of other Claude models, and a turn that names
// no model gets the benefit of the doubt.
func OtherSigner(t Target) func(session.Model) bool {
	f := FormatOf(t.API)
	return func(m session.Model) bool {
		if m.ID == "" {
			return false
		}
		if f == nil || f.bit != responses {
			return !strings.Contains(strings.ToLower(m.ID), "claude") || !takesSignatures(t.API, m.API)
		}
		return t.Model != "" && !MadeBy(t, m)
	}
}

// MadeBy reports whether a stored model is the target's, through an API whose
// signatures the target's API takes.
func MadeBy(t Target, m session.Model) bool {
	return baseModel(m.ID) == baseModel(t.Model) && takesSignatures(t.API, m.API)
}

func takesSignatures(api, storedAPI string) bool {
	f, stored := FormatOf(api), FormatOf(storedAPI)
	return stored == nil || f != nil && (f.bit|f.signers)&stored.bit != 0
}

// packaging is what clouds and gateways put around a model's id.
var packaging = lazyregexp.Regexp(`^([a-z-]+\.)?anthropic\.|[-@](\d{8}|\d{4}-\d\d-\d\d)|-v\d(:\d)?$`)

func baseModel(id string) string {
	id = strings.ToLower(id)
	return packaging.Compiled().ReplaceAllString(id[strings.LastIndexByte(id, '/')+1:], "")
}
