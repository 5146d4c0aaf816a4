package mw

import "github.com/turnwash/turnwash/chain"

// StoredResult opens a request with texts.MissingResult, for the call with this id in the part of the history
// that the server stores. If resultType is not empty, it replaces the result's usual type.
func StoredResult(id, resultType string, texts Placeholders) chain.Middleware {
	text := texts.WithDefaults().MissingResult
	const reason = "a call in the stored history has no result; add an error result"
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if prev.Role() != 0 || !t.Transcript().Stateful() || t.Transcript().ResultAhead(chain.Quote(id), -1) {
			return nil
		}
		result := t.Transcript().NewResult(chain.Quote(id), text, reason)
		if resultType != "" {
			result.SetMember("type", chain.Quote(resultType), reason)
		}
		return result
	})
}
