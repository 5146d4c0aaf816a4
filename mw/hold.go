package mw

import "github.com/turnwash/turnwash/chain"

// pass sends on the one turn that a stage holds, if there is one.
func pass(next chain.Stage, held **chain.Turn) error {
	t := *held
	if t == nil {
		return nil
	}
	*held = nil
	return next.ServeTurn(t)
}

// end is pass at the end of the transcript.
func end(next chain.Stage, held **chain.Turn) error {
	if err := pass(next, held); err != nil {
		return err
	}
	return next.End()
}

// afterEach builds a rule that sees each turn with the one before. It may drop
// the turn, or return a new one to go between them.
func afterEach(visit func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &neighbours{next: next, visit: visit} }
}

type neighbours struct {
	next  chain.Stage
	visit func(*chain.Predecessor, *chain.Turn) *chain.Turn
	prev  chain.Predecessor
}

func (s *neighbours) ServeTurn(t *chain.Turn) error {
	between := s.visit(&s.prev, t)
	if between != nil {
		s.prev.Advance(between)
	}
	s.prev.Advance(t)
	if err := pass(s.next, &between); err != nil {
		return err
	}
	return s.next.ServeTurn(t)
}

func (s *neighbours) End() error { return s.next.End() }
