package provider

import (
	"errors"
	"net/http"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// An exchange is one request from the caller, with its body read, and all the attempts to send it.
type exchange struct {
	*config
	req    *http.Request
	target Target
	// received is the body as the caller sent it, and plain is that body decompressed. They are the same
	// buffer if coding is empty.
	received, plain *httpbody.Buffer
	coding          string
	send            sender
	lookup          *recovery.Lookup // nil until a lesson is looked up
	sent            int              // how many attempts have gone out
}

// An attempt is one version of the request, with the report of how it was made and the provider's answer. It
// holds a reference to its body.
type attempt struct {
	*recovery.Attempt
	body   *httpbody.Buffer // decompressed
	report Report

	resp    *http.Response
	err     error
	failure *httpbody.Failure // nil unless the response is an error
}

// recoveryRule is the name that switches off all of recovery, in [Without] or [chain.ContextWithout].
const recoveryRule = "recovery"

// do repairs the request and sends it. If the options ask for it, do then reports a refusal or retries.
func (x *exchange) do() (*http.Response, error) {
	first := x.prepareFirst()
	defer first.body.Release()
	out, err := x.request(first)
	if err != nil {
		first.report.Skipped = err
		out = x.received.Attach(x.req)
	}
	x.announce(first)
	if x.failClosed && first.report.Skipped != nil {
		return nil, notSent(out, first.report.Skipped)
	}
	first.resp, first.err = x.send(withIdempotencyKey(out, first)) //nolint:bodyclose // it goes to the caller
	if x.lessons == nil && x.onRefusal == nil {
		return first.resp, first.err
	}
	return x.follow(first)
}

// prepareFirst repairs the request with the preset, and with the conversation's lesson if it has one.
func (x *exchange) prepareFirst() *attempt {
	if isBatch(x.req.URL) {
		return x.prepareBatch()
	}
	a := x.prepare(new(recovery.Attempt), x.lessons != nil && !x.lessons.Empty())
	if errors.Is(a.report.Skipped, recovery.ErrHistoryRead) {
		a.body.Release()
		a = x.prepare(&recovery.Attempt{Plan: x.lookup.Lesson.Plan}, false)
	}
	return a
}

// readHistory computes the fingerprints of the history, which a search needs, and reports whether it could.
// It cannot if the history is empty, or if the request's context switches recovery off.
func (x *exchange) readHistory() bool {
	if x.ensureLookup().History == nil {
		x.lookup.Always = true
		x.prepare(new(recovery.Attempt), true).body.Release()
	}
	return x.lookup.History != nil
}

func (x *exchange) ensureLookup() *recovery.Lookup {
	if x.lookup == nil {
		tenant, _ := x.req.Context().Value(tenantKey{}).(string)
		scope := recovery.ScopeOf(x.req, string(x.target.API), x.target.Model, tenant)
		x.lookup = &recovery.Lookup{Store: x.lessons, Steps: allSteps(), Scope: scope}
	}
	return x.lookup
}

// prepare repairs the request with the preset and the steps of form's plan. If that fails or changes
// nothing, the attempt keeps the original body. If lookUp is set, prepare also looks for the conversation's
// lesson; when it finds one it stops, and the report's Skipped is [recovery.ErrHistoryRead].
func (x *exchange) prepare(form *recovery.Attempt, lookUp bool) *attempt {
	a := x.newAttempt(form)
	rulesFor := func(t Target) chain.Chain {
		x.target = t
		a.Rules = x.rules(a.Plan)
		if lookUp {
			return a.Rules.Prepend(chain.Rule{Name: recoveryRule, Middleware: x.ensureLookup().Wrap})
		}
		return a.Rules
	}
	var changed bool
	repair := func(onChange func(chain.Change)) {
		a.body.B, changed, a.report.Skipped = x.rewrite(x.req.Context(), a.body.B, x.plain.B, &a.report, onChange, rulesFor)
	}
	if a.Plan == nil && x.onReport == nil && x.onRefusal == nil && x.onRecovered == nil && x.onChange == nil {
		repair(nil)
	} else {
		collect(&a.report, func(onChange func(chain.Change)) {
			repair(asFaults(onChange, func(rule string) bool { return x.isStepOf(a, rule) }))
		})
	}
	if a.report.Skipped != nil {
		a.report.Changes = nil
	}
	for _, step := range a.Plan {
		isUsed := step.Remedy > 0 || a.report.changedBy(step.Name)
		if isUsed && !slices.Contains(a.report.Steps, step.Name) {
			a.report.Steps = append(a.report.Steps, step.Name)
		}
	}
	x.useBody(a, changed)
	return a
}

func (x *exchange) newAttempt(form *recovery.Attempt) *attempt {
	return &attempt{Attempt: form, report: Report{Target: x.target, DryRun: x.dryRun}, body: httpbody.NewBuffer()}
}

// useBody decides which body an attempt sends: the rewritten one if it differs, and else the original.
func (x *exchange) useBody(a *attempt, changed bool) {
	if !changed || x.dryRun {
		a.body.Release()
		a.body = x.plain.Retain()
	}
	a.Body = a.body.B
}

// rules returns the chain for a plan. The caller's remedies come first.
func (x *exchange) rules(plan recovery.Plan) chain.Chain {
	if plan == nil {
		return x.preset(x.target)
	}
	open := *x.config
	open.extraRules = true
	uses := slices.DeleteFunc(plan.Uses(x.lookup.History), func(u recovery.Use) bool { return !x.allows(u.Name) })
	rules := x.withSteps(open.preset(x.target), x.target, chain.Requests, uses...)
	for i, remedy := range slices.Backward(x.remedies) {
		if slices.ContainsFunc(plan, func(s recovery.PlanStep) bool { return s.Remedy == i+1 && s.Name == remedy.name() }) {
			rules = rules.Prepend(chain.New(remedy.Rules...).Without(x.without...).Rules()...)
		}
	}
	return rules
}

// announce counts an attempt that is about to be sent, and passes its changes and report to the caller's
// hooks.
func (x *exchange) announce(a *attempt) {
	x.sent++
	if a.report.Attempt = x.sent; x.onChange != nil {
		for _, change := range a.report.Changes {
			x.onChange(change)
		}
		a.report.Changes = nil
	}
	x.report(x.req, a.report)
}

// request builds the HTTP request for an attempt, compressed and signed in the same way as the original.
func (x *exchange) request(a *attempt) (*http.Request, error) {
	if a.body == x.plain {
		return x.received.Attach(x.req), nil
	}
	body := a.body
	if x.coding != "" {
		body = httpbody.NewBuffer() // not released; the garbage collector frees it with the request
		if err := httpbody.Encode(body, x.coding, a.body.B); err != nil {
			return nil, err
		}
	}
	out := body.Attach(x.req)
	if err := x.sign(out, body.B); err != nil {
		_ = out.Body.Close()
		return nil, err
	}
	return out, nil
}
