package mw

import "github.com/turnwash/turnwash/chain"

// A tail builds a rule that treats the turns at the end of the transcript
// differently. Earlier rules add and drop turns, so a rule can learn what is
// last only by holding it.
type tail struct {
	// holds reports whether a turn would belong to the tail if nothing that does
	// not belong to it followed.
	holds func(*chain.Turn) bool
	// inner is called on each turn that proves not to be in the tail, and last on
	// each that is. Either may be nil, and may drop the turn.
	inner, last func(*chain.Turn)
	// single is set if the tail is at most one turn.
	single bool
}

// wrap is the middleware.
func (t tail) wrap(next chain.Stage) chain.Stage { return &tailStage{tail: t, next: next} }

type tailStage struct {
	tail
	next chain.Stage
	held chain.Queue
}

func (s *tailStage) ServeTurn(t *chain.Turn) error {
	holds := s.holds(t)
	if !holds || s.single {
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
	return s.held.End(s.next, s.last)
}
