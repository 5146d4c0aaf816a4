package catalog

import (
	"strings"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// OtherSigner returns a test that is true for a session's model if the target, given by its API and
// model, cannot verify that model's signatures. Claude accepts the signatures of other Claude models.
// A turn that names no model is assumed to be the target's own.
func OtherSigner(api, model string) func(session.Model) bool {
	f := FormatOf(api)
	return func(m session.Model) bool {
		if m.ID == "" {
			return false
		}
		if f == nil || f.bit != responses {
			return !strings.Contains(strings.ToLower(m.ID), "claude") || !takesSignatures(api, m.API)
		}
		return model != "" && OtherModel(api, model)(m)
	}
}

// OtherModel is a stricter [OtherSigner]. Its test is false only for the target's very model, used through
// an API whose signatures the target's API accepts.
func OtherModel(api, model string) func(session.Model) bool {
	return func(m session.Model) bool { return baseModel(m.ID) != baseModel(model) || !takesSignatures(api, m.API) }
}

// takesSignatures reports whether api accepts signatures made through storedAPI. An unknown storedAPI
// passes.
func takesSignatures(api, storedAPI string) bool {
	f, stored := FormatOf(api), FormatOf(storedAPI)
	return stored == nil || f != nil && (f.bit|f.signers)&stored.bit != 0
}

// packaging matches what clouds and gateways add to a model's id: a prefix, a date or a version, as in
// "us.anthropic.claude-sonnet-4-20250514-v1:0".
const packaging = lazyregexp.Regexp(`^([a-z-]+\.)?anthropic\.|[-@](\d{8}|\d{4}-\d\d-\d\d)|-v\d(:\d)?$`)

func baseModel(id string) string {
	id = strings.ToLower(id)
	return packaging.Compiled().ReplaceAllString(id[strings.LastIndexByte(id, '/')+1:], "")
}
