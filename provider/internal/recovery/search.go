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

// An Attempt is one form of a request: a plan, and what came of sending it.
type Attempt struct {
	Plan Plan
	// Repeats is set if the attempt sends the first attempt's bytes again. Guided is set if the error or an
	// earlier success suggested the plan, so that it is not a mere guess.
	Repeats, Guided bool

	// The code that sends the attempt fills in the rest. Body is what Rules made of the request. Error is
	// nil unless the provider refused Body.
	Body  []byte
	Rules chain.Chain
	Error *api.Error
	// Remedies are the caller's remedies that match Error.
	Remedies Plan

	named []Plan // the plans that take only what Error names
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
	fault       uint64          // the fingerprint of the first attempt's error
	seen        map[uint64]bool // the fingerprints of the errors explored so far
	narrowed    map[string]int  // how often each step was proposed for what an error names
	past        scopeStats
	isConfirmed bool     // the first error is specific, or has come twice
	mayGuess    bool     // steps that nothing suggests may be tried
	damaged     []uint64 // the attachments that do not decode; nil until checked
}

// Attempts iterates over the forms to try after first was refused. The caller's loop sends each attempt and
// fills in its Body, Rules and Error. It should stop at the first response that is not a refusal of the
// history.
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

// FailedBefore reports whether a recent search of this history failed to get rid of the same error.
func (s *Search) FailedBefore() bool { return s.Lesson.Failed == s.fault }

// explore proposes plans for the refusal of the attempt from, and reports false once the caller stops. If a
// plan leads to a different fault, explore keeps that plan and recurses to mend the new fault. Otherwise it
// drops the plan. A plan that was only a guess may itself have caused the new fault, so the recursion after
// a guess tries only what the new error suggests.
func (s *Search) explore(from *Attempt, mayGuess bool, yield func(*Attempt) bool) bool {
	// If cutting is not allowed, "too long" goes straight to the caller, which may be waiting for that error
	// to compact its history.
	mendable := !from.Error.Final && (s.Allows("cut") || !s.isTooLong(from))
	isForbidden := func(p PlanStep) bool { return p.Remedy == 0 && !s.Allows(p.Name) }
	for _, source := range []struct {
		wanted, narrow, guided bool
		plans                  func(*Attempt) []Plan
	}{
		{true, false, true, func(a *Attempt) []Plan { return slices.Collect(slices.Chunk(a.Remedies, 1)) }},
		{mendable, true, true, s.narrow},
		{mendable, true, true, s.limits},
		{mendable && mayGuess && from == s.first, false, true, s.earlierSuccesses},
		{mendable, false, true, s.hints},
		{mendable && mayGuess, false, false, s.byCost},
	} {
		if !source.wanted {
			continue
		}
		for _, plan := range source.plans(from) {
			if plan = slices.DeleteFunc(slices.Clone(plan), isForbidden); len(plan) == 0 {
				continue
			}
			// A vague error may be a passing one, so send the same bytes once more before changing them.
			if !s.isConfirmed && plan[0].Remedy == 0 && !yield(&Attempt{Plan: s.first.Plan, Repeats: true}) {
				return false
			}
			s.isConfirmed = true
			next := &Attempt{Plan: from.Plan.with(plan...), Guided: source.guided}
			if !yield(next) || s.movedOn(from, next, source.narrow) && !s.explore(next, mayGuess && source.guided, yield) {
				return false
			}
		}
	}
	return true
}

// movedOn reports whether next was refused for a new fault, which means that its plan mended the fault of
// from. Different wording alone does not count, because a gateway may pass on the errors of several
// upstreams.
func (s *Search) movedOn(from, next *Attempt, narrow bool) bool {
	if next.Error == nil {
		return false
	}
	before, now, fault := from.Error, next.Error, s.faultOf(next)
	isOtherKind := before.Kind != now.Kind &&
		(before.Specific || now.Specific || before.Kind != api.Unknown && now.Kind != api.Unknown)
	moved := !s.seen[fault] && (isOtherKind || narrow && (len(next.named) > 0 || now.Used > 0) || next.Remedies != nil)
	s.seen[fault] = s.seen[fault] || moved
	return moved
}

// faultOf returns a fingerprint of what an attempt's error is about, and sets a.named. The fingerprint
// ignores the error's wording, and its indices, which a step may shift.
func (s *Search) faultOf(a *Attempt) uint64 {
	a.named = s.namedSteps(a)
	return xxhash.Sum64(fmt.Append(nil, a.Error.Status, a.Error.Kind, a.Error.Used, a.named, a.Remedies))
}

// Accepted stores the lesson of an attempt that produced output. used names the steps that changed
// something; new steps that did not are left out of the lesson.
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
		case i >= 0 && len(step.Blocks) > len(s.first.Plan[i].Blocks): // the step grew, so later blocks were refused too
			tookAllLater := s.first.Plan[i].missesLaterBlocks(s.History) && !step.missesLaterBlocks(s.History)
			step.TakesLater = step.TakesLater || hasGrown && !step.LaterAccepted && tookAllLater
			step.LaterAccepted = false
		}
		// Two bad attachments in a row look like a model that accepts none. Unless the error said so, the
		// lesson expires soon, so that later attachments get another chance.
		dropsAllMedia := step.TakesLater && s.Steps.Named(step.Name).Cost == Media
		if s.first.Error.Transient || dropsAllMedia && s.first.Error.Kind != api.NoMedia {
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

// Failed records that the provider refused every form that was tried.
func (s *Search) Failed() {
	s.remember(s.first.Plan, s.fault, shortLifetime)
	s.Store.inScope(s.Scope, func(e *scopeStats) {
		if e.failures++; s.mayGuess && e.failures >= failuresToPause {
			e.failures, e.pausedUntil = 0, time.Now().Add(shortLifetime)
		}
	})
}

// remember stores a lesson for the conversation. A lesson with the full lifetime also deletes the lesson of
// the conversation's earlier turns. A short-lived one leaves that in place, to apply again later.
func (s *Search) remember(plan Plan, failed uint64, life time.Duration) {
	h, last := s.History, s.History.turns[len(s.History.turns)-1]
	l := Lesson{
		Key: last.key, Opening: h.turns[0].sum, Whole: last.sum, Prompt: h.prompt, Turns: len(h.turns),
		Host: s.Scope.Host, API: s.Scope.API, Model: s.Scope.Model,
		Expires: time.Now().UTC().Add(life), Plan: plan, Failed: failed,
	}
	if h.lastSize > len(s.Body)/4 && slices.ContainsFunc(plan, func(step PlanStep) bool { return step.Limit > 0 }) {
		// The large last turn may be what broke the limit, so the lesson must not match if that turn
		// changes.
		l.Prompt = 0
	}
	s.Store.update(func() {
		if life == lifetime {
			delete(s.Store.lessons, s.Lesson.Key)
		}
		s.Store.put(l)
	})
}
