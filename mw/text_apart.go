package mw

import "github.com/turnwash/turnwash/chain"

// TextApart moves the text beside a turn's calls into an assistant turn of its own, before the calls.
func TextApart() chain.Middleware { return afterEach(takeText) }

func takeText(_ *chain.Predecessor, t *chain.Turn) (own *chain.Turn) {
	const reason = "the target may take no text beside calls; give the text a turn of its own"
	if t.Role() != chain.Assistant || !t.Has(chain.Call) {
		return nil
	}
	for b := range t.Blocks() {
		if b.Kind() == chain.Text && !b.Text().Blank() && b.Signature().Blank() {
			if own == nil {
				own = t.Transcript().NewTurn(chain.Assistant, "", reason)
			}
			own.Take(b, reason)
		}
	}
	return own
}
