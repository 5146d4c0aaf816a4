package mw

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
)

// Emptiness says which turns without content a target refuses.
type Emptiness struct {
	// Roles are the roles whose turns must not be empty. Result covers only results that report an
	// error. Zero means the user, the assistant and results.
	Roles chain.Role
	// ReasoningOnly also counts an assistant turn that holds nothing but reasoning.
	ReasoningOnly bool
	// LastAllowed accepts an empty assistant turn at the very end of the history.
	LastAllowed bool
}

// EmptyTurns repairs the empty turns that the target refuses. User turns and results get
// texts.OmittedContent, and other turns are dropped. A turn with an unknown member does not count as empty.
func EmptyTurns(refused Emptiness, texts Placeholders) chain.Middleware {
	refused.Roles = cmp.Or(refused.Roles, chain.User|chain.Assistant|chain.Result)
	omitted := texts.WithDefaults().OmittedContent
	empty := func(t *chain.Turn) bool {
		noContent := t.First() == nil || refused.ReasoningOnly && t.Role() == chain.Assistant && !t.Has(^chain.Thinking)
		return noContent && !t.HasUnknown() && !t.Resumed()
	}
	repair := func(t *chain.Turn) {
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
		return chain.EachTurn(refused.Roles, repair)
	}
	mayStay := func(t *chain.Turn) bool { return t.Role() == chain.Assistant && empty(t) }
	return tail{holds: mayStay, restarts: mayStay, inner: repair}.wrap
}
