package mw

import "github.com/turnwash/turnwash/chain"

// SeparateText takes user content out of the wire message of the results before it.
func SeparateText() chain.Middleware {
	return afterEach(func(prev chain.Role, t *chain.Turn) *chain.Turn {
		if facts := t.Facts(); prev == chain.Result && facts.Role == chain.User && (facts.Attached || facts.BeforeResult) {
			t.Separate("user content shares a turn with function responses; give it its own")
		}
		return nil
	})
}
