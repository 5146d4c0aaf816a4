package provider

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// An exchange is one request from the caller, and all the attempts to send it.
type exchange struct {
	*config
	req  *http.Request
	ctx  context.Context // of the rules' runs
	send sender

	target      Target
	isKnownPath bool
	guarded     bool // a conversation that the rules were not applied to must not be sent
	byShape     bool // the body of a request to an unknown path may tell its API
	body        httpbody.Body

	retries bool
	lookup  *recovery.Lookup // nil until a lesson is looked up
	sent    int              // how many attempts have gone out
}

func (c *config) newExchange(req *http.Request, send sender) *exchange {
	x := &exchange{config: c, req: req, ctx: mw.ShareImageWork(req.Context()), send: send}
	x.guarded = c.guards(x.ctx) && (!c.dryRun || c.failure == failClosed)
	x.byShape = c.byShape || x.guarded && c.own != nil
	x.retries = c.lessons != nil && !chain.SwitchedOff(x.ctx, recoveryRule)
	detected, known := Detect(req.URL)
	x.target, x.isKnownPath = c.target.at(detected), known
	return x
}

// An attempt is one version of the request, with the report of how it was made and the provider's answer.
type attempt struct {
	*recovery.Attempt
	body   *httpbody.Buffer // holds Body; nil if that is the caller's own
	report Report

	resp *http.Response
	err  error
}

// recoveryRule is the name that switches off all of recovery, in [Without] or [chain.ContextWithout].
const recoveryRule = "recovery"

// deliver sends the first attempt, unless the rules could not be applied to it and must be. If the options ask
// for it, deliver then reports a refusal or retries.
func (x *exchange) deliver(first *attempt) (*http.Response, error) {
	out, err := x.request(first)
	if err != nil {
		first.report.Skipped, first.Body, first.body, out = err, x.body.Plain(), nil, x.body.Restore(x.req)
	}
	skipped := first.report.Skipped
	first.report.NotSent = x.guarded && skipped != nil && !errors.Is(skipped, ErrUnrecognized)
	if x.announce(first); first.report.NotSent {
		if out.Body != nil {
			_ = out.Body.Close()
		}
		return nil, notSentError{skipped}
	}
	first.resp, first.err = x.send(withIdempotencyKey(out, first)) //nolint:bodyclose // it goes to the caller
	if x.req.Method != http.MethodPost || (!x.retries || skipped != nil) && x.onRefusal == nil {
		return first.resp, first.err
	}
	return x.follow(first)
}

// repair returns the first attempt: the request repaired by the preset, and by the conversation's lesson if
// it has one. If skipped is not nil, it is the request as it came.
func (x *exchange) repair(skipped error) *attempt {
	switch {
	case skipped != nil:
		return &attempt{Attempt: &recovery.Attempt{Body: x.body.Plain()}, report: Report{Target: x.target, Skipped: skipped}}
	case isBatch(x.req.URL):
		return x.prepareBatch()
	}
	a := x.prepare(new(recovery.Attempt), x.retries && !x.lessons.Empty())
	if errors.Is(a.report.Skipped, recovery.ErrHistoryRead) {
		a = x.prepare(&recovery.Attempt{Plan: x.lesson()}, false)
	}
	return a
}

// prepare repairs the request with the preset and the steps of form's plan. If that fails or changes
// nothing, the attempt keeps the original body. If lookUp is set, prepare also looks for the conversation's
// lesson; when it finds one it stops, and the report's Skipped is [recovery.ErrHistoryRead].
func (x *exchange) prepare(form *recovery.Attempt, lookUp bool) *attempt {
	a := x.newAttempt(form)
	uses := x.lookup.Uses(a.Plan)
	rulesFor := func(t Target) chain.Chain {
		x.target = t
		a.Rules = x.withSteps(t, chain.Requests, uses...)
		if lookUp {
			return a.Rules.Prepend(chain.Rule{Name: recoveryRule, Middleware: x.ensureLookup().Wrap})
		}
		return a.Rules
	}
	var run codec.Run
	if uses != nil || x.onReport != nil || x.onRefusal != nil || x.onRecovered != nil || x.onChange != nil {
		run.Report = &a.report.Report
	}
	var changed bool
	a.body.B, changed, a.report.Skipped = x.rewrite(x.ctx, a.body.B, x.body.Plain(), &a.report, run, rulesFor)
	for _, step := range a.Plan {
		isOwn := func(c chain.Change) bool { return c.Rule == step.Name }
		isUsed := x.hasRemedy(step.Use) || slices.ContainsFunc(a.report.Changes, isOwn)
		if isUsed && !slices.Contains(a.report.Steps, step.Name) {
			a.report.Steps = append(a.report.Steps, step.Name)
		}
	}
	a.Used = a.report.Steps
	x.useBody(a, changed)
	return a
}

func (x *exchange) newAttempt(form *recovery.Attempt) *attempt {
	return &attempt{Attempt: form, report: Report{Target: x.target, DryRun: x.dryRun}, body: httpbody.NewBuffer()}
}

// useBody decides which body an attempt sends: the rewritten one if it differs, and else the original.
func (x *exchange) useBody(a *attempt, changed bool) {
	if a.Body = a.body.B; !changed || x.dryRun {
		a.body.Release()
		a.body, a.Body = nil, x.body.Plain()
	}
}

// announce counts an attempt that is about to be sent, and passes its changes and report to the caller's
// hooks.
func (x *exchange) announce(a *attempt) {
	x.sent++
	notable := a.report.Skipped == nil && slices.ContainsFunc(a.report.Changes, isNotable)
	if notable && x.onReport != nil && !isBatch(x.req.URL) {
		a.report.history = x.original(a).Digest()
	}
	if a.report.Attempt = x.sent; x.onChange != nil {
		for _, change := range a.report.Changes {
			x.onChange(change)
		}
		a.report.Changes = nil
	}
	if a.report.Target.Model = shortName(a.report.Target.Model); a.report.Skipped != nil {
		a.report.SkipReason = a.report.Skipped.Error()
	}
	x.onReport.call(x.req.Context(), a.report)
}

// request builds the HTTP request for an attempt, compressed and signed in the same way as the original.
func (x *exchange) request(a *attempt) (*http.Request, error) {
	if a.body == nil {
		return x.body.Restore(x.req), nil
	}
	body, err := x.body.Encode(a.body)
	if err != nil {
		return nil, err
	}
	out := body.Attach(x.req)
	if err := x.sign(out, body.B); err != nil {
		_ = out.Body.Close()
		return nil, err
	}
	return out, nil
}
