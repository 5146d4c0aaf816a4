package mw

import "github.com/turnwash/turnwash/chain"

// SeparateText takes user content out of the wire message of the results before it.
func SeparateText() chain.Middleware {
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if prev.Role() == chain.Result && t.Role() == chain.User && prev.SharesMessage(t) {
			t.Separate("user content shares a turn with function responses; give it its own")
		}
		return nil
	})
}
