package mw

import "github.com/turnwash/turnwash/chain"

// CompactedThinking removes the signatures of thinking that was written before a compaction. Those
// signatures are valid only for the history that the compaction replaced.
func CompactedThinking() chain.Middleware {
	return chain.EachBlock(chain.Assistant, chain.Thinking, func(b *chain.Block) {
		if b.Turn().Facts().BeforeCompaction {
			b.SetSignature(nil, "the thinking was signed before a compaction; remove its signature")
		}
	})
}
