package mw

import "github.com/turnwash/turnwash/chain"

// GatherResults puts the turns with these roles that follow a result into that
// result's wire message.
func GatherResults(roles chain.Role) chain.Middleware {
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if prev.Role() == chain.Result && t.Role()&roles != 0 && !prev.SharesMessage(t) {
			t.Join("the turn is apart from the results before it; join their message")
		}
		return nil
	})
}
