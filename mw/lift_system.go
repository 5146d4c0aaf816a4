package mw

import "github.com/turnwash/turnwash/chain"

// LiftSystem moves the text of the system turns at the start of a history into the system prompt, in
// formats that keep the prompt outside the history.
func LiftSystem() chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		opening := true
		return chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
			opening = opening && t.Role() == chain.System
			if !opening || t.Has(^chain.Text) || t.HasUnknown() {
				return
			}
			prompt := t.Transcript().SystemPrompt()
			if prompt == nil || prompt == t {
				return
			}
			for b := range t.Blocks() {
				prompt.Take(b, "the target takes one system message; move the text to the system prompt")
			}
			t.Drop("nothing is left of the system message; drop it")
		})(next)
	}
}
