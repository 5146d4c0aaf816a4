package recovery

import (
	"slices"
	"time"

	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// accepted stores what an attempt that produced output has shown. One acceptance may be chance, so it leaves
// a suspicion. Steps that were suspected already, on an earlier turn, become a lesson.
func (s *Search) accepted(a *Attempt) {
	if a.Repeats {
		s.Passed()
		return
	}
	s.Store.noteHealthy(s.Scope)
	old, e := &s.suspicion, s.entry(s.history.turns(), lifetime)
	e.Crashes = s.first.Error.Bare
	e.Plan = slices.DeleteFunc(slices.Clone(a.Plan), func(step PlanStep) bool {
		return s.first.Plan.find(&step) < 0 && !slices.Contains(a.Used, step.Name)
	})
	isNew := func(step PlanStep) bool { return old.Plan.find(&step) < 0 && s.first.Plan.find(&step) < 0 }
	if old.Turns > 0 && !slices.ContainsFunc(e.Plan, isNew) {
		if e.Cures = old.Cures; s.history.replied > old.Turns || !s.continues {
			e.Cures++
			s.promote(&e)
		}
	}
	changes := []Entry{e}
	if s.continues && old.Key() != e.Key() {
		changes = append(changes, old.forgotten())
	}
	if e.State == Known && s.lesson.Turns > 0 && s.lesson.Key() != e.Key() {
		changes = append(changes, s.lesson.forgotten())
	}
	s.Store.update(changes...)
}

// promote makes a lesson of an entry whose steps have cured the conversation again, one reply later.
func (s *Search) promote(e *Entry) {
	var worked []string
	for i := range e.Plan {
		if step := &e.Plan[i]; step.Remedy == 0 {
			step.TakesLater = step.TakesLater || s.refusesAll(step)
			if traits := s.Steps.Named(step.Name); !traits.NeedsError || traits.Takes != 0 {
				worked = append(worked, step.Name)
			}
		}
	}
	if !s.continues {
		// The turn that was refused before has changed since, so this may be another conversation. If that
		// keeps happening, the agent rewrites its last turn each time, and the lesson must leave it out.
		if e.Cures < 2 {
			return
		}
		stem := s.entry(s.history.turns()-1, lifetime)
		e.Stem, e.Whole, e.Turns = stem.Stem, stem.Whole, stem.Turns
	}
	e.State = Known
	edit(s.Store, &s.Store.scopes, s.Scope, func(r *scopeRecord) { r.worked = worked })
}

// refusesAll reports whether the provider evidently refuses every block of the class that a step takes: the
// error says so, or the step has had to take the newer ones too. Two bad attachments may be chance.
func (s *Search) refusesAll(step *PlanStep) bool {
	const fewestAttachments = 3
	traits, i := s.Steps.Named(step.Name), s.suspicion.Plan.find(step)
	if traits.Takes == 0 || traits.Takes == LatestImage || i < 0 || s.missesLaterBlocks(step) {
		return false
	}
	hasGrown := len(step.Blocks) > len(s.suspicion.Plan[i].Blocks)
	if traits.Cost != Media {
		return hasGrown
	}
	return s.first.Error.Kind == api.NoMedia || hasGrown && len(step.Blocks) >= fewestAttachments
}

// failed records that the provider refused every form that was tried.
func (s *Search) failed() {
	e := s.entry(s.history.turns(), shortLifetime)
	e.State, e.Fault = Failed, s.fault
	s.Store.update(e)
	edit(s.Store, &s.Store.scopes, s.Scope, func(r *scopeRecord) {
		if r.failures++; s.mayGuess && r.failures >= failuresToPause {
			r.failures, r.pausedUntil = 0, time.Now().Add(shortLifetime)
		}
	})
}

// entry starts an entry about the first turns of the history.
func (s *Search) entry(turns int, life time.Duration) Entry {
	sums := s.history.sums
	return Entry{
		Opening: sums[1], Stem: sums[turns-1], Whole: sums[turns], Turns: turns,
		Host: s.Scope.Host, API: s.Scope.API, Model: s.Scope.Model, Expires: time.Now().UTC().Add(life),
	}
}
