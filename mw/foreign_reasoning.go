package mw

import "github.com/turnwash/turnwash/chain"

// ForeignReasoning cleans the turns that another model wrote, as reported by foreign. It drops their
// signed or encrypted reasoning, and removes the signatures of their other blocks, because the target
// cannot verify them.
func ForeignReasoning(foreign func(*chain.Turn) bool) chain.Middleware {
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if foreign(t) {
			dropForeignSignatures(t)
		}
	})
}

func dropForeignSignatures(t *chain.Turn) {
	for b := range t.Blocks() {
		switch {
		case b.Signature().Blank():
		case b.Kind() == chain.Thinking:
			dropBlock(b, "another model signed the reasoning; drop it")
		default:
			b.SetSignature(nil, "another model signed the block; remove the signature")
		}
	}
}
