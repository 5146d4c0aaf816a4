// Package whole makes rules of functions that see the whole history at once.
package whole

import (
	"sync"

	"github.com/turnwash/turnwash/chain"
)

// Request returns middleware that holds all turns, calls edit with them unless there are none, and passes on
// those that edit returns. edit may reuse the slice, and must not keep it.
//
// It is for requests, whose turns all exist before the first rule runs. A session need not fit in memory.
func Request(edit func(turns []*chain.Turn) []*chain.Turn) chain.Middleware { return From(nil, edit) }

// From is like [Request], for the turns from the first that matches on. Those before it pass at once.
func From(starts func(*chain.Turn) bool, edit func(turns []*chain.Turn) []*chain.Turn) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		s, _ := stages.Get().(*stage)
		s.starts, s.edit, s.next = starts, edit, next
		return s
	}
}

// The stages are pooled so that a request's allocations do not grow with its turns.
var stages = sync.Pool{New: func() any { return new(stage) }}

type stage struct {
	starts func(*chain.Turn) bool
	edit   func([]*chain.Turn) []*chain.Turn
	next   chain.Stage
	turns  []*chain.Turn
}

func (s *stage) ServeTurn(t *chain.Turn) error {
	if len(s.turns) == 0 && s.starts != nil && !s.starts(t) {
		return s.next.ServeTurn(t)
	}
	s.turns = append(s.turns, t)
	return nil
}

func (s *stage) End() error {
	next := s.next
	if len(s.turns) > 0 {
		for _, t := range s.edit(s.turns) {
			if err := next.ServeTurn(t); err != nil {
				return err
			}
		}
	}
	clear(s.turns)
	*s = stage{turns: s.turns[:0]}
	stages.Put(s)
	return next.End()
}
