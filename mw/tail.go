package mw

import "github.com/turnwash/turnwash/chain"

// A Tail builds a rule that treats the turns at the end of the transcript
// differently. Earlier rules add and drop turns, so a rule can learn what is
// last only by holding it.
type Tail struct {
	// Holds reports whether a turn would belong to the tail if nothing that does
	// not belong to it followed.
	Holds func(*chain.Turn) bool
	// Inner is called on each turn that proves not to be in the tail, and Last on
	// each that is. Either may be nil, and may drop the turn.
	Inner, Last func(*chain.Turn)
}

// Wrap is the middleware.
func (t Tail) Wrap(next chain.Stage) chain.Stage { return &tailStage{Tail: t, next: next} }

type tailStage struct {
	Tail
	next chain.Stage
	held chain.Queue
}

func (s *tailStage) ServeTurn(t *chain.Turn) error {
	if s.Holds(t) {
		s.held.Push(t)
		return nil
	}
	if err := s.held.Flush(s.next, s.Inner); err != nil {
		return err
	}
	if s.Inner != nil {
		s.Inner(t)
	}
	return s.next.ServeTurn(t)
}

func (s *tailStage) End() error {
	return s.held.End(s.next, s.Last)
}
