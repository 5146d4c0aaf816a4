package recovery

import (
	"errors"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// ErrHistoryRead is the error with which a [Lookup] stops a run after it has read the history.
var ErrHistoryRead = errors.New("the history has been read")

// A Lookup is a stage that looks for what is remembered of the conversation. It runs ahead of the preset in
// the same pass, so that any other request is parsed only once. If it finds something, it stops the run with
// [ErrHistoryRead], and the caller starts again with the lesson's steps.
type Lookup struct {
	Store *Store
	Steps Steps
	Scope Scope

	// Lesson is nil unless the conversation has one, and history unless the Lookup has stopped a run.
	Lesson  Plan
	history *history
	recalled

	always  bool // it reads the history even if nothing is remembered
	next    chain.Stage
	held    []*chain.Turn
	decided bool // the first turn has been looked up
	passing bool // no lesson starts with that turn, so turns need not be held
}

// Wrap is the Lookup's [chain.Middleware]. It must run before all other rules.
func (r *Lookup) Wrap(next chain.Stage) chain.Stage {
	r.next, r.held, r.decided, r.passing = next, nil, r.always, false
	return r
}

// ServeTurn implements [chain.Stage].
func (r *Lookup) ServeTurn(t *chain.Turn) error {
	if !r.decided && t.Role() != chain.System {
		opening := afterTurn(r.Scope.seed, t)
		r.Store.mu.Lock()
		r.decided, r.passing = true, !r.Store.openings[opening]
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
		if r.recalled = r.Store.recall(h); r.lesson.Turns+r.suspicion.Turns > 0 || r.always {
			h.findParts(r.Scope.seed, r.held, catalog.FormatOf(r.Scope.API).Strict.SignedMembers)
			r.history, r.Lesson, r.held = h, r.lesson.Plan, nil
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

// Passed records that the provider accepted the request as it first went out, which refutes a suspicion.
// r may be nil.
func (r *Lookup) Passed() {
	if r == nil {
		return
	}
	r.Store.noteHealthy(r.Scope)
	if r.continues && r.suspicion.State == Suspected {
		r.Store.update(r.suspicion.forgotten())
	}
}
