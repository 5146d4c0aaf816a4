package mw

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/whole"
)

// SystemFirst moves the system turn of a history to the start, if there is only one. It does nothing
// if the request has a system prompt in the member promptMember. A system turn that ends the history
// after an assistant turn also stays, because the model has to answer it.
func SystemFirst(promptMember string) chain.Middleware {
	isSystem := func(t *chain.Turn) bool { return t.Role() == chain.System }
	return whole.Request(func(turns []*chain.Turn) []*chain.Turn {
		switch i := slices.IndexFunc(turns, isSystem); {
		case i <= 0, turns[i].First() == nil, slices.ContainsFunc(turns[i+1:], isSystem):
		case promptMember != "" && !turns[i].Transcript().Member(promptMember).Empty():
		case i+1 < len(turns) || turns[i-1].Role() != chain.Assistant:
			turns[i].Move("the target wants the system prompt first; move it there")
			return slices.Concat(turns[i:i+1], turns[:i], turns[i+1:])
		}
		return turns
	})
}
