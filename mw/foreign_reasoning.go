package mw

import "github.com/turnwash/turnwash/chain"

// ForeignReasoning removes what only another model can verify from the turns
// that foreign picks: signed or encrypted reasoning, and the signatures of other
// blocks.
//
//go:noinline
func ForeignReasoning(foreign func(*chain.Turn) bool) chain.Middleware {
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if !foreign(t) {
			return
		}
		for b := range t.Blocks() {
			switch {
			case b.Signature().Blank():
			case b.Kind() == chain.Thinking:
				dropBlock(b, "another model signed the reasoning; drop it")
			default:
				b.SetSignature(nil, "another model signed the block; remove the signature")
			}
		}
	})
}
