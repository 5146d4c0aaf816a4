package recovery

import (
	"errors"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// ErrRecalled ends a run in which a [Recall] has read the history.
var ErrRecalled = errors.New("the history has been read")

// A Recall is a stage that looks for the lesson of a conversation on the way to the preset, so
// that a request without one is parsed only once. If it finds one, it ends the run with [ErrRecalled].
type Recall struct {
	Memory *Memory
	Scope  Scope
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
func (r *Recall) Wrap(next chain.Stage) chain.Stage {
	r.next, r.held, r.decided, r.passing = next, nil, r.Always, false
	return r
}

// ServeTurn implements [chain.Stage].
func (r *Recall) ServeTurn(t *chain.Turn) error {
	if !r.decided && t.Role() != chain.System {
		opening := afterTurn(r.Scope.seed, t)
		r.Memory.mu.Lock()
		r.decided, r.passing = true, r.Memory.openings[opening] == nil
		r.Memory.mu.Unlock()
	}
	if r.held = append(r.held, t); r.passing {
		return r.release()
	}
	return nil
}

// End implements [chain.Stage].
func (r *Recall) End() error {
	if len(r.held) > 0 {
		h := historyOf(r.Scope.seed, r.held)
		if r.Lesson = r.Memory.find(h); r.Lesson.Key != 0 || r.Always {
			h.findParts(r.Scope.seed, r.held, catalog.FormatOf(r.Scope.API).Strict.SignedMembers)
			r.History, r.held = h, nil
			return ErrRecalled
		}
	}
	if err := r.release(); err != nil {
		return err
	}
	return r.next.End()
}

func (r *Recall) release() (err error) {
	for i := 0; i < len(r.held) && err == nil; i++ {
		err = r.next.ServeTurn(r.held[i])
	}
	r.held = r.held[:0]
	return err
}

// Confirm notes that a request was accepted with no more than its lesson. The receiver may be nil.
func (r *Recall) Confirm() {
	if r == nil {
		return
	}
	l, changed := r.Lesson, r.Lesson.Failed != 0
	l.Plan, l.Failed = slices.Clone(l.Plan), 0
	for i := range l.Plan {
		if s := &l.Plan[i]; !s.Settled && s.mayLast(r.History) {
			s.Settled, changed = true, true
		}
	}
	if changed {
		r.Memory.update(func() {
			if r.Memory.lessons[l.Key].Expires.Equal(l.Expires) { // else it was forgotten or replaced meanwhile
				r.Memory.put(l)
			}
		})
	}
}
