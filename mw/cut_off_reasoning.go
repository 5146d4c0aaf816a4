package mw

import "github.com/turnwash/turnwash/chain"

// CutOffReasoning drops an assistant turn that ran out of tokens while it was
// still thinking: its reasoning is unfinished, and it says nothing.
func CutOffReasoning() chain.Middleware {
	isOutput := func(b *chain.Block) bool {
		return b.Kind() != chain.Thinking && (b.Kind() != chain.Text || !b.Text().Blank())
	}
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if t.Facts().Stop == chain.StopLength && t.Has(chain.Thinking) && countBlocks(t, isOutput) == 0 {
			t.Drop("the turn hit the length limit holding only reasoning; drop it")
		}
	})
}
