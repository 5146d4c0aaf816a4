package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/cespare/xxhash/v2"

	"github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// follow inspects the response to the first attempt, retries while that may help, and tells the hooks if the
// caller ends up with a refusal.
func (x *exchange) follow(first *attempt) (*http.Response, error) {
	last, exhausted := first, false
	x.retries = x.retries && first.report.Skipped == nil
	if x.receive(first, x.lookup.Passed); x.retries && first.Failure != nil && x.cannotSign(x.req) == nil {
		last, exhausted = x.retry(first)
	}
	if last.Failure != nil && x.onRefusal != nil {
		report := last.report
		report.Retry, report.Refusal = "", x.refusalOf(last)
		report.Refusal.Attempts, report.Refusal.Exhausted = x.sent, exhausted
		x.onRefusal.call(x.req.Context(), report)
		if x.onRefusedBody != nil && last.Body != nil && !errors.Is(report.Skipped, ErrUnrecognized) {
			x.onRefusedBody(x.req.Context(), report, last.Body, last.Failure.Body)
		}
	}
	return last.resp, last.err
}

// receive classifies the response to an attempt if that is an error, and calls accepted if it has output. An error
// inside a stream shows only if the stream's first events are held back, which the caller must have allowed.
func (x *exchange) receive(a *attempt, accepted func()) {
	switch {
	case a.err != nil:
		return
	case x.retries && (x.allowed > recovery.Shape || x.remedies != nil):
		a.Failure = httpbody.Inspect(a.resp, accepted)
	case a.resp.StatusCode >= http.StatusMultipleChoices:
		a.Failure = httpbody.Inspect(a.resp, nil)
	default:
		accepted()
	}
	if a.Failure != nil {
		a.Error = x.original(a).Classify(a.Failure)
	}
}

// retry runs a search. It returns the attempt whose response the caller gets: the first one that is not a
// refusal of the history, or else the original attempt.
func (x *exchange) retry(first *attempt) (_ *attempt, exhausted bool) {
	r := &retrier{exchange: x}
	answered, exhausted := x.search(first).Run(first.Attempt, r)
	if answered && r.latest != nil {
		_ = first.resp.Body.Close()
		return r.latest, false
	}
	r.discardLatest()
	if err := x.req.Context().Err(); err != nil && x.sent > 1 {
		_ = first.resp.Body.Close()
		return &attempt{Attempt: new(recovery.Attempt), err: err}, false
	}
	return first, exhausted
}

// A retrier is the [recovery.Sender] of an exchange. The search reads the bodies of earlier attempts, so they
// are not returned to the pool.
type retrier struct {
	*exchange
	prepared, latest *attempt
}

func (r *retrier) Prepare(form *recovery.Attempt) bool {
	r.prepared = r.prepare(form, false)
	return r.prepared.report.Skipped == nil
}

func (r *retrier) Send(previous *apierror.Error, accepted func()) {
	a := r.prepared
	r.discardLatest()
	out, err := r.request(a)
	if err != nil { // signing failed, so the caller gets the first refusal
		return
	}
	r.latest, a.report.Retry = a, cmp.Or(remedyOf(a.Attempt), string(previous.Kind))
	r.announce(a)
	a.resp, a.err = r.send(withIdempotencyKey(out, a)) //nolint:bodyclose // it goes to the caller, or is discarded
	r.receive(a, func() {
		accepted()
		report := a.report
		report.Recovered = true
		r.onRecovered.call(r.req.Context(), report)
	})
}

func (r *retrier) discardLatest() {
	if r.latest != nil {
		_, r.latest = r.latest.resp.Body.Close(), nil
	}
}

func (x *exchange) search(first *attempt) *recovery.Search {
	s := &recovery.Search{Request: x.original(first), Lookup: x.ensureLookup(), Policy: x.policy()}
	s.Policy.Attempts = cmp.Or(x.attempts, x.cached(x.target).Attempts)
	return s
}

func (x *exchange) ensureLookup() *recovery.Lookup {
	if x.lookup == nil {
		tenant, _ := x.ctx.Value(tenantKey{}).(string)
		scope := recovery.ScopeOf(x.req, string(x.target.API), x.target.Model, tenant)
		x.lookup = &recovery.Lookup{Store: x.lessons, Steps: builtInSteps(), Scope: scope}
	}
	return x.lookup
}

func (c *config) policy() recovery.Policy {
	return recovery.Policy{
		Cost: c.allowed, Without: c.without, Remedies: c.matchingRemedies,
		MaxTokens: c.budget.Tokens, MaxPixels: c.imagePixels,
	}
}

func (c *config) matchingRemedies(failure *httpbody.Failure) (plan recovery.Plan) {
	defer func() { _ = recover() }() // a remedy whose Matches panics does not match
	for i, remedy := range c.remedies {
		if remedy.Matches(failure.Status, failure.Body) {
			plan = append(plan, recovery.PlanStep{Use: recovery.Use{Name: remedy.name(), Remedy: i + 1}})
		}
	}
	return plan
}

// lesson returns the steps of the conversation's lesson that this transport allows. The lesson may come
// from another, through a file.
func (x *exchange) lesson() recovery.Plan {
	return x.policy().Allowed(builtInSteps(), x.lookup.Lesson, true)
}

// hasRemedy reports whether a use names one of the caller's remedies. One from a file may not.
func (c *config) hasRemedy(u recovery.Use) bool {
	return u.Remedy > 0 && u.Remedy <= len(c.remedies) && c.remedies[u.Remedy-1].name() == u.Name
}

// original returns the request as the caller wrote it. It has no format if the rules could not be applied to a.
func (x *exchange) original(a *attempt) *recovery.Request {
	r := &recovery.Request{Context: x.ctx, Body: x.body.Plain()}
	if a.report.Skipped == nil {
		r.Format = x.target.API.format()
	}
	return r
}

// remedyOf returns the name of the caller's remedy that an attempt adds, or "".
func remedyOf(a *recovery.Attempt) string {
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
	if a.body == nil {
		return r
	}
	if places := x.original(a).Blamed(a.Error, a.Body, a.Rules); places != nil {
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
	if key == "" || a.report.Steps == nil && !a.Repeats || isSigned(req) {
		return req
	}
	if key = fmt.Sprintf("%s-%08x", key, uint32(xxhash.Sum64(a.Body))); a.Repeats {
		key += "-2"
	}
	req.Header = req.Header.Clone()
	req.Header.Set(name, key)
	return req
}
