package mw

import "github.com/turnwash/turnwash/chain"

// Emptiness says which turns without content a target refuses.
type Emptiness struct {
	// Roles are the refused turns. Result means only those that report an error.
	Roles chain.Role
	// ReasoningOnly also counts an assistant turn that holds nothing but reasoning.
	ReasoningOnly bool
	// LastAllowed spares an assistant turn that is the last of all.
	LastAllowed bool
}

// EmptyTurns gives the omitted text to refused user turns and results, and drops
// the other refused turns. One with an unknown member is not empty.
func EmptyTurns(refused Emptiness, omitted string) chain.Middleware {
	empty := func(t *chain.Turn) bool {
		silent := t.First() == nil || refused.ReasoningOnly && t.Role() == chain.Assistant && !t.Has(^chain.Thinking)
		return silent && !t.HasUnknown() && !t.Resumed()
	}
	mend := func(t *chain.Turn) {
		switch {
		case t.Role()&refused.Roles == 0 || !empty(t):
		case t.Role() == chain.User:
			t.AppendText(omitted, "the user turn is empty; say that content is omitted")
		case t.Role() != chain.Result:
			t.Drop("the turn has no content; drop it")
		case t.Facts().Failed:
			t.AppendText(omitted, "the error result is empty; say that content is omitted")
		}
	}
	if !refused.LastAllowed {
		return chain.EachTurn(refused.Roles, mend)
	}
	return tail{
		holds: func(t *chain.Turn) bool { return t.Role() == chain.Assistant && empty(t) },
		inner: mend, single: true,
	}.wrap
}
