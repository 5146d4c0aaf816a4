package mw

import "github.com/turnwash/turnwash/chain"

// Bookkeeping drops the assistant turns that OpenClaw stores for its own records, which no model
// wrote.
func Bookkeeping() chain.Middleware {
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if !t.Member("provider").Is("openclaw") {
			return
		}
		if model := t.Member("model"); model.Is("delivery-mirror") || model.Is("gateway-injected") {
			t.Drop("the turn is OpenClaw's bookkeeping; do not replay it")
		}
	})
}
