package recovery

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/turnwash/turnwash/chain"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// An Attempt is one form of a request.
type Attempt struct {
	Plan Plan
	// Repeats is set if it is the first attempt again, and Guided if the error or a precedent points to it.
	Repeats, Guided bool

	// The sender fills in the rest. Body is what Rules made of the request, and Error is nil unless that was refused.
	Body  []byte
	Rules chain.Chain
	Error *api.Error
	// Remedies are those of the caller that match the error.
	Remedies Plan

	named []Plan // the narrow steps for what the error names
}

// A Search proposes forms of a refused request.
type Search struct {
	*Request
	// Lookup must have read the history.
	*Lookup
	// MaxTokens is the caller's budget of tokens, or zero. MaxPixels is the largest image that may be decoded.
	MaxTokens int
	MaxPixels int64
	// WithStep adds a step to a chain, as the caller would for the request's target.
	WithStep func(chain.Chain, Use) chain.Chain
	// Allows reports whether the caller permits the step with this name.
	Allows func(name string) bool
	// FewAttempts is set if there are too few attempts to try the steps one at a time.
	FewAttempts bool

	first       *Attempt
	fault       uint64          // of the first attempt
	seen        map[uint64]bool // all faults so far
	narrowed    map[string]int  // how often each step was proposed for what an error names
	past        scopeStats
	isConfirmed bool     // the first error is known not to pass by itself
	mayGuess    bool     // steps that nothing points to may be tried
	damaged     []uint64 // nil until the media have been decoded
}

// Attempts iterates over the forms to try after the first was refused. The loop fills in
// each that it sends, and stops at an answer that is no refusal of the history.
func (s *Search) Attempts(first *Attempt) iter.Seq[*Attempt] {
	s.first, s.isConfirmed, s.fault = first, first.Error.Specific, s.faultOf(first)
	s.seen, s.narrowed = map[uint64]bool{s.fault: true}, make(map[string]int)
	s.Store.inScope(s.Scope, func(e *scopeStats) { s.past = *e })
	s.mayGuess = s.Lesson.Failed == 0 && time.Now().After(s.past.pausedUntil)
	return func(yield func(*Attempt) bool) {
		if !s.FailedBefore() {
			s.explore(first, s.mayGuess, yield)
		}
	}
}

// FailedBefore reports whether a recent search found no form of this history that mends the same fault.
func (s *Search) FailedBefore() bool { return s.Lesson.Failed == s.fault }

// explore proposes the steps for one refusal. A step is undone unless it moves the error on to
// another fault. If nothing pointed to the step, it may itself have caused that fault, so then
// only what the new error points to is tried.
func (s *Search) explore(from *Attempt, mayGuess bool, yield func(*Attempt) bool) bool {
	// Without a cut, "too long" goes to the caller at once: it may be waiting for that, to compact.
	open := !from.Error.Final && (s.Allows("cut") || !s.isTooLong(from))
	for _, source := range []struct {
		wanted, narrow, guided bool
		plans                  func(*Attempt) []Plan
	}{
		{true, false, true, func(a *Attempt) []Plan { return slices.Collect(slices.Chunk(a.Remedies, 1)) }},
		{open, true, true, s.narrow},
		{open, true, true, s.limits},
		{open && mayGuess && from == s.first, false, true, s.earlierSuccesses},
		{open, false, true, s.hints},
		{open && mayGuess, false, false, s.byCost},
	} {
		if !source.wanted {
			continue
		}
		for _, plan := range source.plans(from) {
			if plan = slices.DeleteFunc(slices.Clone(plan), func(p PlanStep) bool { return p.Remedy == 0 && !s.Allows(p.Name) }); len(plan) == 0 {
				continue
			}
			if !s.isConfirmed && plan[0].Remedy == 0 && !yield(&Attempt{Plan: s.first.Plan, Repeats: true}) {
				return false
			}
			next := &Attempt{Plan: from.Plan.with(plan...), Guided: source.guided}
			if s.isConfirmed = true; !yield(next) || s.movedOn(from, next, source.narrow) && !s.explore(next, mayGuess && source.guided, yield) {
				return false
			}
		}
	}
	return true
}

// movedOn does not trust a change of words alone, since a gateway may answer in several voices.
func (s *Search) movedOn(from, next *Attempt, narrow bool) bool {
	if next.Error == nil {
		return false
	}
	before, now, fault := from.Error, next.Error, s.faultOf(next)
	isOtherKind := before.Kind != now.Kind && (before.Specific || now.Specific || before.Kind != api.Unknown && now.Kind != api.Unknown)
	moved := !s.seen[fault] && (isOtherKind || narrow && (len(next.named) > 0 || now.Used > 0) || next.Remedies != nil)
	s.seen[fault] = s.seen[fault] || moved
	return moved
}

// faultOf returns a fingerprint of what an error is about. Its wording makes no difference,
// nor do the indices that a step may shift.
func (s *Search) faultOf(a *Attempt) uint64 {
	a.named = s.namedSteps(a)
	return xxhash.Sum64(fmt.Append(nil, a.Error.Status, a.Error.Kind, a.Error.Used, a.named, a.Remedies))
}

// Accepted remembers the attempt that produced output, with those of its steps that changed something.
func (s *Search) Accepted(a *Attempt, used []string) {
	if a.Repeats {
		s.Confirm()
		return
	}
	var plan Plan
	var worked []string
	life, hasGrown := lifetime, len(s.History.turns) > s.Lesson.Turns
	for _, step := range a.Plan {
		switch i := s.first.Plan.find(&step); {
		case i < 0 && !slices.Contains(used, step.Name):
			continue
		case i < 0 && step.Remedy == 0 && s.Steps.Named(step.Name).Cost < Words:
			worked = append(worked, step.Name)
		case i >= 0 && len(step.Blocks) > len(s.first.Plan[i].Blocks): // later blocks were refused too
			step.TakesLater = step.TakesLater || hasGrown && !step.LaterAccepted && s.first.Plan[i].missesLaterBlocks(s.History) && !step.missesLaterBlocks(s.History)
			step.LaterAccepted = false
		}
		// Two bad media in a row look like a model that takes none, so later ones soon get another chance.
		if s.first.Error.Transient || step.TakesLater && s.Steps.Named(step.Name).Cost == Media && s.first.Error.Kind != api.NoMedia {
			life = shortLifetime
		}
		plan = append(plan, step)
	}
	s.remember(plan, 0, life)
	s.Store.inScope(s.Scope, func(e *scopeStats) {
		if e.failures = 0; worked != nil {
			e.worked = worked
		}
	})
}

// Failed notes that no form passed.
func (s *Search) Failed() {
	s.remember(s.first.Plan, s.fault, shortLifetime)
	s.Store.inScope(s.Scope, func(e *scopeStats) {
		if e.failures++; s.mayGuess && e.failures >= failuresToPause {
			e.failures, e.pausedUntil = 0, time.Now().Add(shortLifetime)
		}
	})
}

// remember replaces the conversation's lesson. One that is short-lived stands beside the old one instead.
func (s *Search) remember(plan Plan, failed uint64, life time.Duration) {
	h, last := s.History, s.History.turns[len(s.History.turns)-1]
	l := Lesson{last.key, h.turns[0].sum, last.sum, h.prompt, len(h.turns), s.Scope.Host, s.Scope.API, s.Scope.Model, time.Now().UTC().Add(life), plan, failed}
	if h.lastSize > len(s.Body)/4 && slices.ContainsFunc(plan, func(step PlanStep) bool { return step.Limit > 0 }) {
		l.Prompt = 0 // that very turn may be what was too large
	}
	s.Store.update(func() {
		if life == lifetime {
			delete(s.Store.lessons, s.Lesson.Key)
		}
		s.Store.put(l)
	})
}
