package mw

import "github.com/turnwash/turnwash/chain"

// StrandedSpace drops a user turn that is only white space and does not share a wire message with a
// result. [BlankText] with [EmptyOrAlone] keeps such text beside a result, and another rule may then
// move the result away. StrandedSpace belongs after those rules.
func StrandedSpace() chain.Middleware {
	return afterEach(func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
		if t.Role() == chain.User && t.First() != nil && !prev.SharesMessage(t) && countBlocks(t, isNotBlank) == 0 {
			t.Drop("only white space is left of the message; drop it")
		}
		return nil
	})
}
