package anthropic

import "github.com/turnwash/turnwash/chain"

// BeforeFallback cleans a turn in which one model declined and another took over, as marked by a
// "fallback" block. Before the last such block it drops the thinking, the connector text and the
// client calls, which never ran. With onlyUnanswered it drops only the calls that have no result. The
// rule belongs before mw.PairToolCalls.
func BeforeFallback(onlyUnanswered bool) chain.Middleware {
	const reason = "the model that wrote the block declined, and another took over; drop it"
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if !t.Has(chain.OtherKind) {
			return
		}
		var last *chain.Block
		for b := range t.Blocks() {
			if b.Kind() == chain.OtherKind && b.Member("type").Is("fallback") {
				last = b
			}
		}
		for b := range t.Blocks() {
			switch {
			case last == nil, b == last:
				return
			case b.Kind() == chain.Call && (!onlyUnanswered || !t.Transcript().ResultAhead(b.ID(), t.Facts().Seq)),
				!onlyUnanswered && (b.Kind() == chain.Thinking || b.Member("type").Is("connector_text")):
				b.Drop(reason)
			}
		}
	})
}
