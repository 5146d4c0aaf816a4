package recovery

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/turnwash/turnwash/chain"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
)

// An Attempt is one form of a request: a plan, and what came of sending it.
type Attempt struct {
	Plan Plan
	// Repeats is set if the attempt sends the first attempt's bytes again. Guided is set if the error or an
	// earlier success suggested the plan, so that it is not a mere guess.
	Repeats, Guided bool

	// Body is what Rules made of the request, and Used names the steps that changed something.
	Body  []byte
	Rules chain.Chain
	Used  []string

	// Failure and Error are nil unless the provider refused Body.
	Failure *httpbody.Failure
	Error   *api.Error

	remedies Plan   // the caller's remedies that match the failure
	matched  bool   // they have been asked
	named    []Plan // the plans that take only what Error names
}

// A Policy is what the caller allows a search.
type Policy struct {
	// Cost is the highest that a step may have. Hidden state may go in any case if the error points at it.
	Cost Cost
	// Without names the steps that are switched off.
	Without []string
	// Remedies returns the caller's own steps for a failure.
	Remedies func(*httpbody.Failure) Plan
	// Attempts is how often a request may be sent. Zero means the default for Cost.
	Attempts int
	// MaxTokens is the caller's budget of tokens, or zero. MaxPixels is the largest image that may be decoded.
	MaxTokens int
	MaxPixels int64
}

// A Search proposes forms of a refused request.
type Search struct {
	*Request
	*Lookup
	Policy

	first       *Attempt
	fault       uint64          // the fingerprint of the first attempt's error
	seen        map[uint64]bool // the fingerprints of the errors explored so far
	narrowed    map[string]int  // how often each step was proposed for what an error names
	past        scopeRecord
	isConfirmed bool     // the first error is specific, or has come before
	mayGuess    bool     // steps that nothing suggests may be tried
	damaged     []uint64 // the attachments that do not decode; nil until checked
}

// Allowed returns the steps of a plan that the policy allows. pointed says that an error has pointed at them.
func (p Policy) Allowed(steps Steps, plan Plan, pointed bool) Plan {
	return slices.DeleteFunc(slices.Clone(plan), func(s PlanStep) bool {
		cost := steps.Named(s.Name).Cost
		return s.Remedy == 0 && (slices.Contains(p.Without, s.Name) || cost > p.Cost && (cost != HiddenState || !pointed))
	})
}

// Attempts iterates over the forms to try after first was refused. The caller's loop fills in each attempt.
// It should stop at the first response that is not a refusal of the history.
func (s *Search) Attempts(first *Attempt) iter.Seq[*Attempt] {
	s.first, s.fault = first, s.faultOf(first)
	s.isConfirmed = s.isConfirmed || first.Error.Specific
	s.seen, s.narrowed = map[uint64]bool{s.fault: true}, make(map[string]int)
	edit(s.Store, &s.Store.scopes, s.Scope, func(r *scopeRecord) { s.past = *r })
	s.mayGuess = time.Now().After(s.past.pausedUntil)
	return func(yield func(*Attempt) bool) {
		if s.failure.Fault != s.fault {
			s.explore(first, s.mayGuess, yield)
		}
	}
}

// A source is one way to come by plans.
type source struct {
	wanted bool
	plans  func(*Attempt) []Plan
	// guided is set if the plans are not mere guesses, and pointed if the error calls for them. narrow is set
	// if they take only what it names.
	guided, pointed, narrow bool
	// trusted is set if they need not wait until the refusal is known to be real.
	trusted bool
}

// explore proposes plans for the refusal of the attempt from, and reports false once the caller stops. If a
// plan leads to a different fault, explore keeps that plan and recurses to mend the new fault. Otherwise it
// drops the plan. A plan that was only a guess may itself have caused the new fault, so the recursion after
// a guess tries only what the new error suggests.
func (s *Search) explore(from *Attempt, mayGuess bool, yield func(*Attempt) bool) bool {
	// If cutting is not allowed, "too long" goes straight to the caller, which may be waiting for that error
	// to compact its history.
	mendable := !from.Error.Final && (s.Cost >= Words || !s.isTooLong(from))
	isFirst, mayGuess := from == s.first, mayGuess && (from.Error.Kind != api.Bytes || s.Cost > Shape)
	isSetting := s.settings(from) != nil
	for _, source := range []source{
		{wanted: isFirst && (mendable || isSetting), plans: s.suspected, guided: true, pointed: true, trusted: true},
		{wanted: true, plans: remedies, guided: true, trusted: true},
		{wanted: isSetting, plans: s.settings, guided: true, narrow: true, trusted: true},
		{wanted: mendable, plans: s.narrow, guided: true, pointed: true, narrow: true},
		{wanted: mendable, plans: s.limits, guided: true, narrow: true},
		{wanted: mendable && mayGuess && isFirst, plans: s.earlierSuccesses, guided: true},
		{wanted: mendable, plans: s.hints, guided: true, pointed: true},
		{wanted: mendable && mayGuess, plans: s.byCost},
	} {
		if !source.wanted {
			continue
		}
		for _, plan := range source.plans(from) {
			if plan = s.Allowed(s.Steps, plan, source.pointed); len(plan) == 0 {
				continue
			}
			// A vague error may be a passing one, so send the same bytes once more before changing them.
			if !s.isConfirmed && !source.trusted {
				if s.isConfirmed = true; !yield(&Attempt{Plan: s.first.Plan, Repeats: true}) {
					return false
				}
			}
			next := &Attempt{Plan: from.Plan.with(plan...), Guided: source.guided}
			if !yield(next) || s.movedOn(from, next, source.narrow) && !s.explore(next, mayGuess && source.guided, yield) {
				return false
			}
			s.isConfirmed = s.isConfirmed || next.Error != nil
		}
	}
	return true
}

func remedies(a *Attempt) []Plan { return slices.Collect(slices.Chunk(a.remedies, 1)) }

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
	namesMore := len(next.named) > 0 || now.Used > 0 || now.Schema != nil || now.OutputLimits != nil
	moved := !s.seen[fault] && (isOtherKind || narrow && namesMore || next.remedies != nil)
	s.seen[fault] = s.seen[fault] || moved
	return moved
}

// faultOf returns a fingerprint of what an attempt's error is about, and sets a.named. The fingerprint
// ignores the error's wording, and its indices, which a step may shift.
func (s *Search) faultOf(a *Attempt) uint64 {
	e := a.Error
	a.named = s.namedSteps(a)
	return xxhash.Sum64(fmt.Append(nil, e.Status, e.Kind, e.Used, e.Schema, e.OutputLimits, a.named, a.remedies))
}
