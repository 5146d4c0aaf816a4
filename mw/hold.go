package mw

import "github.com/turnwash/turnwash/chain"

// pass sends the turns that are not nil to the next stage.
func pass(next chain.Stage, turns ...*chain.Turn) (err error) {
	for _, t := range turns {
		if t != nil && err == nil {
			err = next.ServeTurn(t)
		}
	}
	return err
}

// end calls pass, and then ends the next stage.
func end(next chain.Stage, turns ...*chain.Turn) error {
	if err := pass(next, turns...); err != nil {
		return err
	}
	return next.End()
}

// afterEach builds a rule that sees each turn together with the turn before it. The visit function may
// drop the turn, or return a new turn to insert before it.
func afterEach(visit func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &afterEachStage{next: next, visit: visit} }
}

type afterEachStage struct {
	next  chain.Stage
	visit func(*chain.Predecessor, *chain.Turn) *chain.Turn
	prev  chain.Predecessor
}

func (s *afterEachStage) ServeTurn(t *chain.Turn) error {
	if between := s.visit(&s.prev, t); between != nil {
		s.prev.Advance(between)
		if err := s.next.ServeTurn(between); err != nil {
			return err
		}
	}
	s.prev.Advance(t)
	return s.next.ServeTurn(t)
}

func (s *afterEachStage) End() error { return s.next.End() }
