package mw

import "github.com/turnwash/turnwash/chain"

// GatherSystem moves every system turn that has content to the start of the history. Unlike [LateSystem] it
// keeps their role, but each new one changes the start of the request, and so misses the prompt cache.
func GatherSystem() chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &gatherSystem{next: next} }
}

type gatherSystem struct {
	next chain.Stage
	held chain.Queue
}

func (s *gatherSystem) ServeTurn(t *chain.Turn) error {
	if t.Role() != chain.System || t.First() == nil && s.held.Len() > 0 {
		s.held.Push(t)
		return nil
	}
	if s.held.Len() > 0 {
		t.Move("the target takes system messages only at the start; move it there")
	}
	return s.next.ServeTurn(t)
}

func (s *gatherSystem) End() error { return s.held.End(s.next, nil) }
