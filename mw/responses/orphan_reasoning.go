package responses

import "github.com/turnwash/turnwash/chain"

// OrphanReasoning drops reasoning that no other content follows in its turn. With onlyLinked it keeps
// reasoning that has no item id, because the server cannot check that.
func OrphanReasoning(onlyLinked bool) chain.Middleware {
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) { dropOrphanReasoning(t, onlyLinked) })
}

func dropOrphanReasoning(t *chain.Turn, onlyLinked bool) {
	if t.Last() == nil || t.Last().Kind() != chain.Thinking {
		return
	}
	var lastContent *chain.Block
	for b := range t.BlocksOf(^chain.Thinking) {
		lastContent = b
	}
	for b := range t.Blocks() {
		if lastContent == nil && (!onlyLinked || !b.Member("id").Empty()) {
			b.Drop("nothing follows the reasoning; drop it")
		} else if b == lastContent {
			lastContent = nil
		}
	}
	dropIfEmpty(t)
}
