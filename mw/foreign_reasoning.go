package mw

import "github.com/turnwash/turnwash/chain"

// ForeignReasoning cleans the turns that another model wrote, as reported by foreign. It drops their
// signed or encrypted reasoning, and removes the signatures of their other blocks, because the target
// cannot verify them.
func ForeignReasoning(foreign func(*chain.Turn) bool) chain.Middleware {
	return chain.EachBlock(chain.Assistant, chain.AnyKind, func(b *chain.Block) {
		switch {
		case !foreign(b.Turn()) || !isSigned(b):
		case b.Kind() == chain.Thinking:
			dropBlock(b, "another model signed the reasoning; drop it")
		default:
			b.SetSignature(nil, "another model signed the block; remove the signature")
		}
	})
}
