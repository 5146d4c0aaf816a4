package provider

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// An Explanation says what an error means for the request that got it.
type Explanation struct {
	Refusal Refusal `json:"refusal"`
	// Cure is what it takes to mend the request.
	Cure Cure `json:"cure"`
	// Report has the changes that would then be made.
	Report Report `json:"report"`
}

// A Cure is what a transport needs in order to mend a refusal.
type Cure string

// The cures.
const (
	NoCure         Cure = "none"
	CuredByPreset  Cure = "preset"   // the preset removes what the error is about
	CuredByRecover Cure = "recovery" // [WithRecovery], or a remedy among the options
	CuredByFit     Cure = "fit"      // [WithFit]
)

// Explain says what the error that a provider gave for a body is about, and what turnwash
// would try first. It sends nothing, so it cannot know that the provider would then agree.
func Explain(ctx context.Context, body []byte, target Target, status int, failure []byte, opts ...Option) (Explanation, error) {
	c := newConfig(append(slices.Clip(opts), WithRecovery(), WithFit(), OnReport(func(context.Context, Report) {})))
	c.onChange, c.dryRun, c.lessons = nil, false, new(recovery.Store)
	plain := httpbody.Borrow(body)
	x := &exchange{config: c, req: (&http.Request{URL: new(url.URL)}).WithContext(ctx), target: c.target.or(target), received: plain, plain: plain}
	repaired := x.prepare(new(recovery.Attempt), false)
	if err := repaired.report.Skipped; err != nil {
		return Explanation{}, err
	}
	raw := &attempt{Attempt: &recovery.Attempt{Body: body}, body: plain, failure: &httpbody.Failure{Status: status, Body: failure}}
	x.read(raw)
	e := Explanation{Refusal: *x.refusalOf(raw), Cure: NoCure, Report: Report{Target: x.target}}
	if raw.mayBeMended() && x.readHistory() {
		e.Cure, e.Report = x.cure(raw, repaired)
	}
	return e, nil
}

// cure credits the preset only on evidence: it changes the very block that the error names, or
// it leaves nothing to do for a step that the error calls for and that the raw request needed.
func (x *exchange) cure(raw, repaired *attempt) (Cure, Report) {
	search := x.search()
	if blamed := search.Blamed(raw.Error, raw.Body, raw.Rules); len(blamed) == 1 && slices.ContainsFunc(repaired.report.Changes, func(c chain.Change) bool {
		return c.Place == blamed[0] && c.Action != chain.Moved && c.Action != chain.Merged && raw.Error.Positions[0].Block >= 0
	}) {
		return CuredByPreset, repaired.report
	}
	for proposed := range search.Attempts(raw.Attempt) {
		next := x.prepare(proposed, false)
		next.report.Retry = cmp.Or(next.remedyName(), string(raw.Error.Kind))
		switch isNew := !bytes.Equal(next.Body, repaired.Body); {
		case next.report.Skipped != nil:
		case isNew && slices.ContainsFunc(next.report.Steps, cutsText):
			return CuredByFit, next.report
		case isNew:
			return CuredByRecover, next.report
		case next.Guided && x.wouldChange(next.Plan):
			return CuredByPreset, repaired.report
		}
	}
	return NoCure, Report{Target: x.target}
}

// wouldChange reports whether a plan alone, without the preset, changes the request.
func (x *exchange) wouldChange(plan recovery.Plan) bool {
	_, changed, _ := x.rewrite(x.req.Context(), nil, x.plain.B, &Report{Target: x.target}, nil, func(t Target) chain.Chain {
		return x.withSteps(chain.Chain{}, t, chain.Requests, plan.Uses(x.lookup.History)...)
	})
	return changed
}
