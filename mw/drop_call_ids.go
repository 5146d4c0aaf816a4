package mw

import "github.com/turnwash/turnwash/chain"

// DropCallIDs removes the ids of calls and results, so the target pairs them by name and order. The
// rule belongs after a [PairToolCalls] with [Pairing.InOrder] set.
func DropCallIDs() chain.Middleware {
	return chain.EachTurn(chain.Assistant|chain.Result, dropCallIDs)
}

func dropCallIDs(t *chain.Turn) {
	const reason = "the target takes no call ids; delete the id"
	if t.ID() != nil {
		t.SetID(nil, reason)
	}
	for b := range t.Blocks() {
		if b.Kind() == chain.Call && b.ID() != nil {
			b.SetID(nil, reason)
		}
	}
}
