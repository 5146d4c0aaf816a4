package provider

import (
	"context"
	"net/http"
	"slices"

	"github.com/valyala/bytebufferpool"

	"github.com/turnwash/turnwash/provider/internal/answer"
	"github.com/turnwash/turnwash/provider/internal/refusal"
	"github.com/turnwash/turnwash/provider/internal/remedy"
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
	CuredByPreset  Cure = "preset"   // the request would not have gone out like this
	CuredByRecover Cure = "recovery" // [WithRecovery], or a remedy among the options
	CuredByFit     Cure = "fit"      // [WithFit]
)

// Explain says what the error that a provider gave for a body is about, and how turnwash
// would answer it. It sends nothing, so it cannot know that the provider would then agree.
func Explain(ctx context.Context, body []byte, target Target, status int, failure []byte, opts ...Option) (Explanation, error) {
	c := newConfig(append(slices.Clip(opts), WithRecovery(), WithFit(), OnReport(func(context.Context, Report) {})))
	c.onChange, c.dryRun = nil, false
	plain := &sharedBody{buf: &bytebufferpool.ByteBuffer{B: body}}
	plain.refs.Store(1) // never released, so the caller's bytes stay out of the pool
	x := &exchange{config: c, req: new(http.Request).WithContext(ctx), target: c.target.or(target), received: plain, plain: plain}
	repaired := x.prepare(nil)
	defer repaired.body.release()
	if err := repaired.report.Skipped; err != nil {
		return Explanation{}, err
	}
	got, sent := &answer.Failure{Status: status, Body: failure}, &attempt{body: plain, settings: c.Settings}
	refused := x.caseOf(sent, got)
	e := Explanation{Refusal: *refusalOf(refused, 1), Cure: NoCure, Report: Report{Target: x.target}}
	if remedy.Foreseen(refused, repaired.report.Changes) {
		e.Cure, e.Report = CuredByPreset, repaired.report
	} else if next := x.nextAttempt(refused, got, []*attempt{&repaired, sent}); next != nil {
		next.body.release()
		e.Cure, e.Report = CuredByRecover, next.report
		if kind := refusal.Kind(next.report.Retry); kind == refusal.Tokens || kind == refusal.MessageCount {
			e.Cure = CuredByFit
		}
	}
	return e, nil
}
