package mw

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/texts"
)

// StoredResult opens a request with a stand-in result, for the call with this id in the part of the history
// that the server stores. If resultType is not empty, it replaces the result's usual type.
func StoredResult(id, resultType, text string) chain.Middleware {
	text = cmp.Or(text, texts.MissingResult)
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
