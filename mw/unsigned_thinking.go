package mw

import "github.com/turnwash/turnwash/chain"

// UnsignedThinking drops thinking whose signature is missing or blank. A turn that is left empty gets
// texts.OmittedReasoning.
//
// Some formats send a plain copy of the reasoning, which is never signed, beside the signed blocks.
// The copy is dropped only if this rule leaves no signed block in the turn.
func UnsignedThinking(texts Placeholders) chain.Middleware {
	omitted := texts.WithDefaults().OmittedReasoning
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) { dropUnsignedThinking(t, omitted) })
}

func dropUnsignedThinking(t *chain.Turn, omitted string) {
	const reason = "the thinking has no signature; drop it"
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
	for b := range t.BlocksOf(chain.Thinking) {
		b.Drop(reason)
	}
	if t.First() == nil {
		t.AppendText(omitted, "only unsigned thinking was there; say that reasoning is omitted")
	}
}
