package mw

import "github.com/turnwash/turnwash/chain"

// UnsignedThinking drops thinking whose signature is missing or blank. A turn
// that this empties gets the omitted text.
//
// Reasoning that its format never signs, such as a plain copy beside signed
// details, goes only when the last signed original does.
//
//go:noinline
func UnsignedThinking(omitted string) chain.Middleware {
	const reason = "the thinking has no signature; drop it"
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if !t.Has(chain.Thinking) {
			return
		}
		var dropped, signed bool
		for b := range t.Blocks() {
			switch {
			case b.Kind() != chain.Thinking || !b.Holds(chain.FieldSignature):
			case b.Signature().Blank() || !b.Signature().IsString():
				b.Drop(reason)
				dropped = true
			default:
				signed = true
			}
		}
		if !dropped || signed {
			return
		}
		for b := range t.Blocks() {
			if b.Kind() == chain.Thinking {
				b.Drop(reason)
			}
		}
		if t.First() == nil {
			t.AppendText(omitted, "only unsigned thinking was there; say that reasoning is omitted")
		}
	})
}
