package mw

import "github.com/turnwash/turnwash/chain"

// SeparateText takes user content out of the wire message of the results before it.
func SeparateText() chain.Middleware {
	return afterEach(func(prev predecessor, t *chain.Turn) *chain.Turn {
		if prev.role == chain.Result && t.Role() == chain.User && prev.sharesMessage(t) {
			t.Separate("user content shares a turn with function responses; give it its own")
		}
		return nil
	})
}
