package mw

import "github.com/turnwash/turnwash/chain"

// GatherResults puts the turns with these roles that follow a result into that
// result's wire message.
func GatherResults(roles chain.Role) chain.Middleware {
	return afterEach(func(prev chain.Role, t *chain.Turn) *chain.Turn {
		if prev == chain.Result && t.Role()&roles != 0 && !t.Facts().Attached {
			t.Join("the turn is apart from the results before it; join their message")
		}
		return nil
	})
}
