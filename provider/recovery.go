package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// The limits of one search.
const (
	defaultAttempts = 16
	maxSearchTime   = time.Minute
	maxSearchBytes  = 256 << 20
)

// follow inspects the response to the first attempt, retries while that may help, and tells the hooks if the
// caller ends up with a refusal.
func (x *exchange) follow(first *attempt) (*http.Response, error) {
	retries := x.lessons != nil && first.report.Skipped == nil
	var onOutput func()
	if retries {
		onOutput = x.lookup.Confirm
	}
	if first.report.Skipped != nil {
		first.Body = x.body.Plain()
	}
	last, exhausted := first, false
	if x.receive(first, onOutput); retries && first.mayBeMended() && x.readHistory() {
		last, exhausted = x.retry(first)
	}
	if last.failure != nil && x.onRefusal != nil {
		report := last.report
		report.Retry, report.Refusal = "", x.refusalOf(last)
		report.Refusal.Attempts, report.Refusal.Exhausted = x.sent, exhausted
		x.onRefusal.call(x.req.Context(), report)
		if x.onRefusedBody != nil && last.Body != nil && !errors.Is(report.Skipped, ErrUnrecognized) {
			x.onRefusedBody(x.req.Context(), report, last.Body, last.failure.Body)
		}
	}
	return last.resp, last.err
}

// retry sends the forms of the request that a search proposes. It returns the attempt whose response the
// caller gets: the first one that is not a refusal of the history, or else the original attempt. The result
// exhausted is set if the search ran out of forms.
func (x *exchange) retry(first *attempt) (_ *attempt, exhausted bool) {
	limit := cmp.Or(x.attempts, x.target.profile(x.minimal).Attempts, defaultAttempts)
	search := x.search()
	search.FewAttempts = limit <= defaultAttempts/2
	latest, began, size := first, time.Now(), len(first.Body)
	forms := map[uint64]bool{xxhash.Sum64(first.Body): true}
	for proposed := range search.Attempts(first.Attempt) {
		if x.sent >= limit || time.Since(began) > maxSearchTime {
			break
		}
		// The search reads the bodies of earlier attempts, so they are not returned to the pool.
		a := x.prepare(proposed, false)
		form := xxhash.Sum64(a.Body)
		if a.report.Skipped != nil || forms[form] && !a.Repeats {
			continue
		}
		if forms[form], size = true, size+len(a.Body); size > maxSearchBytes {
			break
		}
		out, err := x.request(a)
		if err != nil { // signing failed, and would fail for any other form too
			return first, false
		}
		latest.failure.Release()
		a.report.Retry = cmp.Or(a.remedyName(), string(latest.Error.Kind))
		x.announce(a)
		a.resp, a.err = x.send(withIdempotencyKey(out, a)) //nolint:bodyclose // it goes to the caller, or is closed below
		x.receive(a, func() { x.recovered(search, a) })
		if !a.mayBeMended() {
			_ = first.resp.Body.Close()
			return a, false
		}
		_, latest = a.resp.Body.Close(), a
	}
	if err := x.req.Context().Err(); err != nil {
		_ = first.resp.Body.Close()
		return &attempt{err: err}, false
	}
	// If the limit on attempts allowed only a repeat of the same bytes, the search has proved nothing.
	if exhausted = x.sent > 1 && (len(forms) > 1 || x.sent < limit); exhausted {
		search.Failed()
	}
	return first, exhausted || search.FailedBefore()
}

// receive checks whether the response to an attempt is an error, and if so classifies it.
func (x *exchange) receive(a *attempt, onOutput func()) {
	if a.err != nil {
		return
	}
	if a.failure = httpbody.Inspect(a.resp, onOutput); a.failure != nil {
		x.classify(a)
	}
}

// classify sets a.Error from the body of the failure, and a.Remedies to the caller's remedies that match.
func (x *exchange) classify(a *attempt) {
	a.Error = apierror.Read(a.failure.Status, a.failure.Body)
	if e := a.Error; !e.Final && a.report.Skipped == nil && x.original().NamesSetting(e) {
		if e.Final = true; e.Kind != apierror.StaleSignature {
			e.Kind = apierror.Setting
		}
	}
	defer func() { _ = recover() }() // a remedy whose Matches panics does not match
	for i, remedy := range x.remedies {
		if !a.Error.SafetyStop && remedy.Matches(a.failure.Status, a.failure.Body) {
			a.Remedies = append(a.Remedies, recovery.PlanStep{Use: recovery.Use{Name: remedy.name()}, Remedy: i + 1})
		}
	}
}

// mayBeMended reports whether the attempt was refused in a way that allows another attempt.
func (a *attempt) mayBeMended() bool {
	return a.failure != nil && (!a.Error.Final || a.Remedies != nil)
}

// recovered stores the lesson of a retry that produced output, and tells the hooks.
func (x *exchange) recovered(search *recovery.Search, a *attempt) {
	search.Accepted(a.Attempt, a.report.Steps)
	report := a.report
	report.Recovered = true
	x.onRecovered.call(x.req.Context(), report)
}

func (x *exchange) search() *recovery.Search {
	return &recovery.Search{
		Request: x.original(), Lookup: x.lookup, Allows: x.allows, MaxTokens: x.budget.Tokens, MaxPixels: x.imagePixels,
		WithStep: func(rules chain.Chain, u recovery.Use) chain.Chain {
			return x.withSteps(rules, x.target, chain.Requests, u)
		},
	}
}

func (x *exchange) original() *recovery.Request {
	return &recovery.Request{Context: x.ctx, Format: x.target.API.format(), Body: x.body.Plain()}
}

// allows reports whether the options permit a step.
func (c *config) allows(step string) bool {
	switch {
	case slices.Contains(c.without, step), slices.Contains(c.without, recoveryRule):
		return false
	case cutsText(step):
		return c.fits
	}
	return c.recovers
}

func cutsText(step string) bool { return allSteps().Named(step).Cost == recovery.Words }

// remedyName returns the name of the caller's remedy that the attempt adds, or "".
func (a *attempt) remedyName() string {
	if n := len(a.Plan); n > 0 && a.Plan[n-1].Remedy > 0 && !a.Repeats {
		return a.Plan[n-1].Name
	}
	return ""
}

// refusalOf describes an attempt's error for a report. The error points into the body that was sent, so its
// position is translated back to the caller's own request.
func (x *exchange) refusalOf(a *attempt) *Refusal {
	r := &Refusal{Status: a.Error.Status, Kind: string(a.Error.Kind), Message: -1, Block: -1, Attempts: 1}
	if a.Error.Positions == nil {
		return r
	}
	at := a.Error.Positions[0]
	r.Message, r.Block = at.Message, at.Block
	if a.report.Skipped != nil || a.body == nil {
		return r
	}
	if places := x.original().Blamed(a.Error, a.Body, a.Rules); places != nil {
		r.Message, r.Block = int(places[0].Message), int(places[0].Block)
	}
	if at.Block < 0 {
		r.Block = -1
	}
	return r
}

// withIdempotencyKey derives a separate Idempotency-Key for each form of a request. With the caller's key, a
// server would answer a retry with the stored refusal. The same form always gets the same key, so the server
// does not run it twice.
func withIdempotencyKey(req *http.Request, a *attempt) *http.Request {
	const name = "Idempotency-Key"
	key := req.Header.Get(name)
	if key == "" || a.report.Steps == nil && !a.Repeats || strings.HasPrefix(req.Header.Get("Authorization"), "AWS4-") {
		return req
	}
	if key = fmt.Sprintf("%s-%08x", key, uint32(xxhash.Sum64(a.Body))); a.Repeats {
		key += "-2"
	}
	req.Header = req.Header.Clone()
	req.Header.Set(name, key)
	return req
}
