package mw

import "github.com/turnwash/turnwash/chain"

// SeparateText moves user content that shares a wire message with the results before it into a message
// of its own.
func SeparateText() chain.Middleware {
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if prev.Role() == chain.Result && t.Role() == chain.User && prev.SharesMessage(t) {
			t.Separate("user content shares a turn with function responses; give it its own")
		}
		return nil
	})
}
