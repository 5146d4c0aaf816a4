package mw

import "github.com/turnwash/turnwash/chain"

// DropCallIDs removes the ids of calls and results, which then pair by name and
// order. It belongs after a [Pairing] with InOrder set.
//
//go:noinline
func DropCallIDs() chain.Middleware {
	const reason = "the target takes no call ids; delete the id"
	return chain.EachTurn(chain.Assistant|chain.Result, func(t *chain.Turn) {
		if t.ID() != nil {
			t.SetID(nil, reason)
		}
		for b := range t.Blocks() {
			if b.Kind() == chain.Call && b.ID() != nil {
				b.SetID(nil, reason)
			}
		}
	})
}
