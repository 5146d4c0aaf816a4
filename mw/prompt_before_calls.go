package mw

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/texts"
)

// PromptBeforeCalls puts a user turn with this text between an assistant turn without calls and an
// assistant turn with calls. Merging the two would lose text, because some chat templates leave out
// the text of a turn that has calls.
func PromptBeforeCalls(text string) chain.Middleware {
	text = cmp.Or(text, texts.Continue)
	return func(next chain.Stage) chain.Stage {
		afterReply := false
		return afterEach(func(_ *chain.Predecessor, t *chain.Turn) *chain.Turn {
			isAssistant, calls := t.Role() == chain.Assistant, t.Has(chain.Call)
			needed := afterReply && isAssistant && calls
			afterReply = isAssistant && !calls
			if !needed {
				return nil
			}
			return t.Transcript().NewTurn(chain.User, text, "calls follow a finished reply; put a user turn between")
		})(next)
	}
}
