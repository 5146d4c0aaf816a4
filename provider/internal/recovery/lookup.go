package recovery

import (
	"errors"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// ErrHistoryRead ends a run in which a [Lookup] has read the history.
var ErrHistoryRead = errors.New("the history has been read")

// A Lookup is a stage that looks for the lesson of a conversation on the way to the preset, so
// that a request without one is parsed only once. If it finds one, it ends the run with [ErrHistoryRead].
type Lookup struct {
	Store *Store
	Steps Steps
	Scope Scope

	// Always has it read the history and end the run, even without a lesson.
	Always bool
	// These are what it found. History is nil unless it ended the run.
	Lesson  Lesson
	History *History

	next             chain.Stage
	held             []*chain.Turn
	decided, passing bool // whether it has seen the first turn, and no lesson opens with that
}

// Wrap is the middleware, which belongs before all others.
func (r *Lookup) Wrap(next chain.Stage) chain.Stage {
	r.next, r.held, r.decided, r.passing = next, nil, r.Always, false
	return r
}

// ServeTurn implements [chain.Stage].
func (r *Lookup) ServeTurn(t *chain.Turn) error {
	if !r.decided && t.Role() != chain.System {
		opening := afterTurn(r.Scope.seed, t)
		r.Store.mu.Lock()
		r.decided, r.passing = true, r.Store.openings[opening] == nil
		r.Store.mu.Unlock()
	}
	if r.held = append(r.held, t); r.passing {
		return r.release()
	}
	return nil
}

// End implements [chain.Stage].
func (r *Lookup) End() error {
	if len(r.held) > 0 {
		h := historyOf(r.Scope.seed, r.held)
		if r.Lesson = r.Store.find(h); r.Lesson.Key != 0 || r.Always {
			h.findParts(r.Scope.seed, r.held, catalog.FormatOf(r.Scope.API).Strict.SignedMembers)
			h.steps = r.Steps
			r.History, r.held = h, nil
			return ErrHistoryRead
		}
	}
	if err := r.release(); err != nil {
		return err
	}
	return r.next.End()
}

func (r *Lookup) release() (err error) {
	for i := 0; i < len(r.held) && err == nil; i++ {
		err = r.next.ServeTurn(r.held[i])
	}
	r.held = r.held[:0]
	return err
}

// Confirm notes that a request was accepted with no more than its lesson. The receiver may be nil.
func (r *Lookup) Confirm() {
	if r == nil {
		return
	}
	l, changed := r.Lesson, r.Lesson.Failed != 0
	l.Plan, l.Failed = slices.Clone(l.Plan), 0
	for i := range l.Plan {
		if s := &l.Plan[i]; !s.LaterAccepted && s.missesLaterBlocks(r.History) {
			s.LaterAccepted, changed = true, true
		}
	}
	if changed {
		r.Store.update(func() {
			if r.Store.lessons[l.Key].Expires.Equal(l.Expires) { // else it was forgotten or replaced meanwhile
				r.Store.put(l)
			}
		})
	}
}
