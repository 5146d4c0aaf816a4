package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A Report says what was done to one transcript. It holds no message text, HTTP header or API key.
type Report struct {
	chain.Report
	// Target is the target for which the rules were chosen.
	Target Target `json:"target"`
	// Skipped says why a transport did not run the rules on the request, or is nil.
	Skipped error `json:"-"`
	// SkipReason is the text of Skipped, for JSON.
	SkipReason string `json:"skipped,omitempty"`
	// NotSent is set if the request was skipped and, because of [FailClosed], not sent.
	NotSent bool `json:"notSent,omitempty"`
	// DryRun is set if the changes were not sent.
	DryRun bool `json:"dryRun,omitempty"`
	// Retry is set in the report of a retry. It is the kind of refusal that the previous attempt got.
	Retry string `json:"retry,omitempty"`
	// Attempt is 1 for the first time that a transport sends the request, 2 for the first retry, and so on.
	Attempt int `json:"attempt,omitempty"`
	// Steps are the steps of recovery that changed the request, in a retry or because of an earlier refusal
	// of the same conversation. A change that a step made has the step's name as its Rule.
	Steps []string `json:"steps,omitempty"`
	// Recovered is set in the reports that an [OnRecovered] hook gets.
	Recovered bool `json:"recovered,omitempty"`
	// Refusal is set in the reports that an [OnRefusal] hook gets.
	Refusal *Refusal `json:"refusal,omitempty"`
	// OverLimit is the provider's or the budget's limit in bytes, if the request still exceeds it. That can
	// happen because text is never cut without [Budget.Tokens] or [WithFit].
	OverLimit int `json:"overLimit,omitempty"`
	// Remarks describe oddities in a session's file. They are not changes, so [OnChange] does not get them.
	Remarks []session.Remark `json:"remarks,omitempty"`
	// SkippedEntries are the entries of a batch that could not be rewritten.
	SkippedEntries []BatchEntry `json:"skippedEntries,omitempty"`

	history historyDigest // lets [LogTo] recognize the conversation on later turns
}

// Outcome says in a word, as for a metric's label, what became of the request: "sound" if it is unchanged, "repaired"
// if it had a fault, "tidied" if it changed without one, "skipped", or "blocked" if it was skipped and not sent.
func (r *Report) Outcome() string {
	switch {
	case r.NotSent:
		return "blocked"
	case r.Skipped != nil:
		return "skipped"
	case r.Faults() > 0:
		return "repaired"
	case r.Changed():
		return "tidied"
	}
	return "sound"
}

// Sanitize repairs a request body so that the target will accept it, and appends the result to dst. Bytes
// that no rule changes are copied exactly. After an error dst is returned as it was.
//
// The body may also be a bare list of messages, and the result is then a list. If the target states no API, it is
// inferred from the body's shape and model. A body in another API's form gives a [FormError].
func Sanitize(
	ctx context.Context, dst, body []byte, target Target, opts ...Option,
) (out []byte, report Report, err error) {
	c := newConfig(opts)
	report.Target, c.checksForm = c.target.or(target), true
	out, err = c.sanitize(ctx, dst, body, &report)
	if _, ok := errors.AsType[*codec.SyntaxError](err); ok && report.Target.API.Known() { // it may lack the history member
		_ = catalog.Inspect(body, func(tr *chain.Transcript) { err = cmp.Or(checkForm(tr, report.Target.API), err) })
	}
	return out, report, err
}

func (c *config) sanitize(ctx context.Context, dst, body []byte, report *Report) ([]byte, error) {
	run := codec.Run{OnChange: c.onChange}
	if c.onChange == nil {
		run.Report = &report.Report
	}
	out, changed, err := c.rewrite(ctx, dst, body, report, run, c.preset)
	if err == nil && !changed {
		out = append(out, body...)
	}
	return out, err
}

// listener returns the caller's [OnChange] hook if there is one, and else a function that adds changes to the report.
func (c *config) listener(report *Report) func(chain.Change) {
	if c.onChange != nil {
		return c.onChange
	}
	return func(change chain.Change) { report.Changes = append(report.Changes, change) }
}

// rewrite parses a request, fills in what report.Target leaves empty, and runs the rules that rulesFor
// returns for that target. Like [codec.Request.Rewrite], it appends to dst only if something changed.
func (c *config) rewrite(
	ctx context.Context, dst, body []byte, report *Report, run codec.Run, rulesFor func(Target) chain.Chain,
) (out []byte, changed bool, err error) {
	out = dst
	defer recoverRule(&err)
	if len(body) > c.maxBytes {
		return dst, false, &codec.LimitError{Limit: c.maxBytes}
	}
	if report.Target.API == "" {
		var unknown error
		err := catalog.Inspect(body, func(tr *chain.Transcript) { report.Target, unknown = infer(tr, report.Target) })
		if err = cmp.Or(err, unknown); err != nil {
			return dst, false, err
		}
	}
	request, err := report.Target.API.parse(body)
	if err != nil {
		return dst, false, err
	}
	if report.Target.Model == "" {
		report.Target.Model = request.Member("model").String()
	}
	report.Target.Model = shortName(report.Target.Model)
	run.Chain = rulesFor(report.Target)
	out, changed, err = request.Rewrite(ctx, dst, run)
	// After any other error a rule may still be using the request's buffers, so they are not recycled.
	if err == nil || errors.Is(err, recovery.ErrHistoryRead) {
		request.Release()
	}
	if form, ok := errors.AsType[*FormError](err); ok { // it is the body's fault, and not a rule's
		return dst, false, form
	} else if err != nil {
		return out, changed, err
	}
	size := len(body)
	if changed {
		size = len(out) - len(dst)
	}
	report.OverLimit = c.exceededLimit(report.Target, size)
	return out, changed, nil
}

// shortName truncates a name that comes from the input, so that it cannot bloat reports and logs.
func shortName(name string) string {
	const longest = 256
	if len(name) <= longest {
		return name
	}
	return strings.ToValidUTF8(name[:longest], "") + "…"
}

// recoverRule turns a panic outside a run, as in the function of [WithPreset], into an error. The panic's value
// may quote the transcript, so the error names only its type, unless it is a runtime error.
func recoverRule(err *error) {
	switch v := recover().(type) {
	case nil:
	case interface{ RuntimeError() }:
		*err = fmt.Errorf("a rule panicked: %v", v)
	default:
		*err = fmt.Errorf("a rule panicked with a value of type %T", v)
	}
}

// discard is a stage that passes no turn on. It ends a run whose output is not needed. If err is set, the run
// fails with it.
type discard struct{ err error }

func (d discard) ServeTurn(*chain.Turn) error { return d.err }
func (d discard) End() error                  { return d.err }
