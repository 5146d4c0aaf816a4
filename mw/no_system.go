package mw

import "github.com/turnwash/turnwash/chain"

// NoSystem turns every system turn into a user turn. A system prompt outside the history becomes the
// first user turn.
func NoSystem() chain.Middleware {
	const reason = "the target takes no system message; make it user text"
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if t.Role() == chain.System {
			t.Recast(chain.User, reason)
		}
		if prev.Role() != 0 {
			return nil
		}
		prompt := t.Transcript().SystemPrompt()
		if prompt == nil || prompt.Place().Message >= 0 || prompt.Text() == "" {
			return nil
		}
		defer prompt.Drop(reason)
		return t.Transcript().NewTurn(chain.User, prompt.Text(), reason)
	})
}
