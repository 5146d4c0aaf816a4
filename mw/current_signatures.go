package mw

import "github.com/turnwash/turnwash/chain"

// DummySignature is what Gemini takes in place of a signature that is lost.
const DummySignature = "skip_thought_signature_validator"

// CurrentSignatures calls sign on the first call of each assistant reply since the user last spoke.
// Those are the only calls whose signatures Gemini 3 checks. If sign is nil, a call without a
// signature gets [DummySignature].
func CurrentSignatures(sign func(call *chain.Block)) chain.Middleware {
	if sign == nil {
		dummy := chain.Quote(DummySignature)
		sign = func(call *chain.Block) {
			if call.Signature().Blank() {
				call.SetSignature(dummy, "the step's first call has no thought signature; add the dummy")
			}
		}
	}
	return func(next chain.Stage) chain.Stage { return &currentSignatures{next: next, sign: sign} }
}

type currentSignatures struct {
	next chain.Stage
	sign func(*chain.Block)
	held chain.Queue
}

func (s *currentSignatures) ServeTurn(t *chain.Turn) error {
	// User text in the same wire message as results does not count as the user speaking.
	if facts := t.Facts(); facts.Role != chain.User || facts.Attached || facts.BeforeResult {
		s.held.Push(t)
		return nil
	}
	if err := s.held.Flush(s.next, nil); err != nil {
		return err
	}
	return s.next.ServeTurn(t)
}

func (s *currentSignatures) End() error {
	signed := false
	return s.held.End(s.next, func(t *chain.Turn) {
		signed = signed && t.Role() == chain.Assistant
		for b := range t.Blocks() {
			if b.Kind() == chain.Call && !signed {
				s.sign(b)
				signed = true
			}
		}
	})
}
