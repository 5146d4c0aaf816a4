package mw

import "github.com/turnwash/turnwash/chain"

// PromptBeforeCalls puts a user turn with texts.Continue between an assistant turn without calls and an
// assistant turn with calls. Merging the two would lose text, because some chat templates leave out
// the text of a turn that has calls.
func PromptBeforeCalls(texts Placeholders) chain.Middleware {
	text := texts.WithDefaults().Continue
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
