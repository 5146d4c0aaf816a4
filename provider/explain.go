package provider

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// An Explanation says what an error means for the request that got it.
type Explanation struct {
	Refusal Refusal `json:"refusal"`
	// Cure says which feature of turnwash would mend the request.
	Cure Cure `json:"cure"`
	// Report has the changes that the cure would make.
	Report Report `json:"report"`
}

// A Cure names the feature that a transport needs in order to mend a refused request.
type Cure string

// The cures.
const (
	NoCure         Cure = "none"
	CuredByPreset  Cure = "preset"   // the preset removes what the error is about
	CuredByRetry   Cure = "retry"    // a retry that needs no option, or a remedy among the options
	CuredByRecover Cure = "recovery" // [WithRecovery]
	CuredByFit     Cure = "fit"      // [WithFit]
)

// Explain takes a request body and the status and body of the error that a provider gave for it. It says
// what the error is about, and what turnwash would try first. It sends nothing, so it cannot know whether
// the provider would accept the result.
func Explain(
	ctx context.Context, body []byte, target Target, status int, failure []byte, opts ...Option,
) (Explanation, error) {
	c := newConfig(append(slices.Clip(opts), WithFit(), OnReport(func(context.Context, Report) {})))
	c.onChange, c.dryRun, c.lessons = nil, false, new(recovery.Store)
	req := (&http.Request{URL: new(url.URL), Body: io.NopCloser(bytes.NewReader(body))}).WithContext(ctx)
	x := c.newExchange(req, nil)
	x.target = c.target.or(target)
	x.body, _ = httpbody.Read(req, len(body), nil) // reading memory cannot fail
	repaired := x.prepare(new(recovery.Attempt), false)
	if err := repaired.report.Skipped; err != nil {
		return Explanation{}, err
	}
	raw := &attempt{Attempt: &recovery.Attempt{Body: body}}
	raw.Failure = &httpbody.Failure{Status: status, Body: failure}
	raw.Error = x.original(raw).Classify(raw.Failure)
	e := Explanation{Refusal: *x.refusalOf(raw), Cure: NoCure, Report: Report{Target: x.target}}
	if search := x.search(raw); search.Begin(raw.Attempt) {
		e.Cure, e.Report = x.cure(search, raw, repaired)
	}
	return e, nil
}

// cure finds what would mend the refused request raw, given repaired, which is raw after the preset. It
// names the preset as the cure in only two cases: the preset changes the very block that the error points
// at, or a step that the error calls for would change raw but finds nothing left to do in repaired.
func (x *exchange) cure(search *recovery.Search, raw, repaired *attempt) (Cure, Report) {
	blamed := search.Blamed(raw.Error, raw.Body, raw.Rules)
	editsBlamed := func(c chain.Change) bool {
		return c.Place == blamed[0] && c.Action != chain.Moved && c.Action != chain.Merged
	}
	if len(blamed) == 1 && raw.Error.Positions[0].Block >= 0 && slices.ContainsFunc(repaired.report.Changes, editsBlamed) {
		return CuredByPreset, repaired.report
	}
	for proposed := range search.Attempts(raw.Attempt) {
		next := x.prepare(proposed, false)
		next.report.Retry = cmp.Or(remedyOf(next.Attempt), string(raw.Error.Kind))
		switch isNew := !bytes.Equal(next.Body, repaired.Body); {
		case next.report.Skipped != nil:
		case isNew:
			return cureFor(search.Steps, next.Attempt), next.report
		case next.Guided && x.wouldChange(next.Plan):
			return CuredByPreset, repaired.report
		}
	}
	return NoCure, Report{Target: x.target}
}

// cureFor returns the feature that allows the steps of an attempt.
func cureFor(steps recovery.Steps, a *recovery.Attempt) Cure {
	var cost recovery.Cost
	for _, name := range a.Used {
		cost = max(cost, steps.Named(name).Cost)
	}
	switch {
	case cost == recovery.Words:
		return CuredByFit
	case cost > recovery.HiddenState, cost == recovery.HiddenState && !a.Guided:
		return CuredByRecover
	}
	return CuredByRetry
}

// wouldChange reports whether a plan alone, without the preset, changes the request.
func (x *exchange) wouldChange(plan recovery.Plan) bool {
	onlySteps := func(t Target) chain.Chain {
		rules := x.withSteps(t, chain.Requests, x.lookup.Uses(plan)...).Rules()
		return chain.New(slices.DeleteFunc(rules, func(r chain.Rule) bool {
			return r.Summary != "" || !slices.ContainsFunc(plan, func(s recovery.PlanStep) bool { return s.Name == r.Name })
		})...)
	}
	_, changed, _ := x.rewrite(x.ctx, nil, x.body.Plain(), &Report{Target: x.target}, codec.Run{}, onlySteps)
	return changed
}
