package mw

import "github.com/turnwash/turnwash/chain"

// A tail builds a rule that treats the turns at the end of the transcript differently. Earlier rules
// add and drop turns, so a rule can only find out which turns are last by holding them until another
// turn comes or the transcript ends.
type tail struct {
	// holds reports whether a turn could be part of the tail. The tail is the unbroken run of such
	// turns at the end.
	holds func(*chain.Turn) bool
	// restarts reports whether a turn that holds is the first of a tail, whatever came before it. It may be nil.
	restarts func(*chain.Turn) bool
	// inner is called on each turn outside the tail, and may drop it. The tail passes through last. Either may be nil.
	inner func(*chain.Turn)
	last  chain.Middleware
}

// wrap is the [chain.Middleware] of the rule.
func (t tail) wrap(next chain.Stage) chain.Stage { return &tailStage{tail: t, next: next} }

type tailStage struct {
	tail
	next chain.Stage
	held chain.Queue
}

func (s *tailStage) ServeTurn(t *chain.Turn) error {
	holds := s.holds(t)
	if !holds || s.restarts != nil && s.restarts(t) {
		if err := s.held.Flush(s.next, s.inner); err != nil {
			return err
		}
	}
	if holds {
		s.held.Push(t)
		return nil
	}
	if s.inner != nil {
		s.inner(t)
	}
	return s.next.ServeTurn(t)
}

func (s *tailStage) End() error {
	if s.last != nil && s.held.Len() > 0 {
		s.next = s.last(s.next)
	}
	return s.held.End(s.next, nil)
}
