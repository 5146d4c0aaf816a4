package responses

import "github.com/turnwash/turnwash/chain"

// OrphanReasoning drops reasoning that no content follows in its turn. With
// onlyLinked it spares reasoning without an item id, which the server cannot check.
//
//go:noinline
func OrphanReasoning(onlyLinked bool) chain.Middleware {
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if t.Last() == nil || t.Last().Kind() != chain.Thinking {
			return
		}
		var lastContent *chain.Block
		for b := range t.Blocks() {
			if b.Kind() != chain.Thinking {
				lastContent = b
			}
		}
		for b := range t.Blocks() {
			if lastContent == nil && (!onlyLinked || !b.Member("id").Empty()) {
				b.Drop("nothing follows the reasoning; drop it")
			} else if b == lastContent {
				lastContent = nil
			}
		}
		dropIfEmpty(t)
	})
}
