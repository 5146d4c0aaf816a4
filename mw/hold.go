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

// A predecessor is what a rule may know of a turn that it has passed on. It is
// zero before the first.
type predecessor struct {
	role    chain.Role
	placed  bool
	message chain.Node // the wire message that is open, if it is one of the input
}

// sharesMessage reports whether t comes in the wire message of the turn before.
func (p predecessor) sharesMessage(t *chain.Turn) bool {
	switch {
	case t.Regrouped():
		return t.Facts().Attached
	case p.role == chain.Result && t.Role() == chain.Result && (p.placed || t.Placed()):
		return true
	default:
		return !t.Placed() && p.message != 0 && t.Origin().Message == p.message
	}
}

func (p *predecessor) become(t *chain.Turn) {
	if !t.Placed() {
		p.message = t.Origin().Message
	} else if t.Role() != chain.Result {
		p.message = 0
	}
	p.role, p.placed = t.Role(), t.Placed()
}

// afterEach builds a rule that sees each turn with the one before. It may drop
// the turn, or return a new one to go between them.
func afterEach(visit func(prev predecessor, t *chain.Turn) *chain.Turn) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &neighbours{next: next, visit: visit} }
}

type neighbours struct {
	next  chain.Stage
	visit func(predecessor, *chain.Turn) *chain.Turn
	prev  predecessor
}

func (s *neighbours) ServeTurn(t *chain.Turn) error {
	between := s.visit(s.prev, t)
	s.prev.become(t)
	if err := pass(s.next, &between); err != nil {
		return err
	}
	return s.next.ServeTurn(t)
}

func (s *neighbours) End() error { return s.next.End() }
