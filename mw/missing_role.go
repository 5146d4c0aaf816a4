package mw

import "github.com/turnwash/turnwash/chain"

// MissingRole gives a role to each message that has content but no role. A message with calls or
// reasoning becomes the assistant's, and any other the user's.
func MissingRole() chain.Middleware {
	return chain.EachTurn(chain.OtherRole, func(t *chain.Turn) {
		switch {
		case !t.Member("role").Empty() || t.Member("content") == nil:
		case t.Has(chain.Call | chain.Thinking):
			t.Recast(chain.Assistant, "the message has no role; make it the assistant's")
		case t.First() != nil:
			t.Recast(chain.User, "the message has no role; make it the user's")
		case t.Member("content").Empty() && t.Empty():
			t.Drop("the message has neither role nor content; drop it")
		}
	})
}
