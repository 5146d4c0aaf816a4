package mw

import "github.com/turnwash/turnwash/chain"

// StrandedSpace drops a user turn of nothing but white space that no longer shares
// its wire message with a result. It completes [BlankText] with [EmptyOrAlone], and
// belongs after the rules that move results.
func StrandedSpace() chain.Middleware {
	return afterEach(dropStranded)
}

func dropStranded(prev *chain.Predecessor, t *chain.Turn) *chain.Turn {
	stranded := t.Role() == chain.User && t.First() != nil && !prev.SharesMessage(t)
	for b := range t.Blocks() {
		stranded = stranded && isBlank(b)
	}
	if stranded {
		t.Drop("only white space is left of the message; drop it")
	}
	return nil
}
