package recovery

import (
	"errors"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// ErrHistoryRead is the error with which a [Lookup] stops a run after it has read the history.
var ErrHistoryRead = errors.New("the history has been read")

// A Lookup is a stage that looks for the conversation's lesson. It runs ahead of the preset in the same
// pass, so that a request without a lesson is parsed only once. If it finds a lesson, it stops the run with
// [ErrHistoryRead], and the caller starts again with the lesson's steps.
type Lookup struct {
	Store *Store
	Steps Steps
	Scope Scope

	// Always makes it read the history and stop the run even if there is no lesson.
	Always bool
	// These are the results. History is nil unless the Lookup stopped the run.
	Lesson  Lesson
	History *History

	next    chain.Stage
	held    []*chain.Turn
	decided bool // the first turn has been looked up
	passing bool // no lesson starts with that turn, so turns need not be held
}

// Wrap is the Lookup's [chain.Middleware]. It must run before all other rules.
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
		return r.flush()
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
	if err := r.flush(); err != nil {
		return err
	}
	return r.next.End()
}

func (r *Lookup) flush() (err error) {
	for i := 0; i < len(r.held) && err == nil; i++ {
		err = r.next.ServeTurn(r.held[i])
	}
	r.held = r.held[:0]
	return err
}

// Confirm records that the stored lesson was enough: the provider accepted the request without further
// steps. r may be nil.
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
			if r.Store.lessons[l.Key].Expires.Equal(l.Expires) { // otherwise it was forgotten or replaced meanwhile
				r.Store.put(l)
			}
		})
	}
}
