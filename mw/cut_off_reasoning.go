package mw

import "github.com/turnwash/turnwash/chain"

// CutOffReasoning drops an assistant turn that ran out of tokens while it was
// still thinking: its reasoning is unfinished, and it says nothing.
func CutOffReasoning() chain.Middleware {
	return chain.EachTurn(chain.Assistant, dropIfCutOff)
}

func dropIfCutOff(t *chain.Turn) {
	if t.Facts().Stop != chain.StopLength || !t.Has(chain.Thinking) {
		return
	}
	for b := range t.Blocks() {
		if b.Kind() != chain.Thinking && (b.Kind() != chain.Text || !b.Text().Blank()) {
			return
		}
	}
	t.Drop("the turn hit the length limit holding only reasoning; drop it")
}
