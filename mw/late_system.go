package mw

import "github.com/turnwash/turnwash/chain"

// LateSystem turns a system turn into a user turn if it directly follows a turn with one of these
// roles. A system turn that has only unknown members, and no content, stays.
func LateSystem(after chain.Role) chain.Middleware {
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if t.Role() == chain.System && prev.Role()&after != 0 && (t.First() != nil || !t.HasUnknown()) {
			t.Recast(chain.User, "the target takes no system message here; make it user text")
		}
		return nil
	})
}
