package mw

import "github.com/turnwash/turnwash/chain"

// LateSystem makes a user turn of each system turn that directly follows a turn
// with one of these roles, unless all that it holds is unknown members.
func LateSystem(after chain.Role) chain.Middleware {
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if t.Role() == chain.System && prev.Role()&after != 0 && (t.First() != nil || !t.HasUnknown()) {
			t.Recast(chain.User, "the target takes no system message here; make it user text")
		}
		return nil
	})
}
