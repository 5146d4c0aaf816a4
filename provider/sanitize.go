package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A Report says what was done to one transcript. It holds no message text,
// header or key.
type Report struct {
	chain.Report
	// Target is who the rules were chosen for.
	Target Target `json:"target"`
	// Skipped is why a transport sent the request untouched, or nil.
	Skipped error `json:"-"`
	// SkipReason is the text of Skipped, for JSON.
	SkipReason string `json:"skipped,omitempty"`
	// NotSent is set if it failed closed instead.
	NotSent bool `json:"notSent,omitempty"`
	// DryRun is set if the changes were not sent.
	DryRun bool `json:"dryRun,omitempty"`
	// Retry is the kind of refusal that the attempt before got, if this report is about a retry.
	Retry string `json:"retry,omitempty"`
	// Attempt counts the requests that a transport has sent for this one, this one included.
	Attempt int `json:"attempt,omitempty"`
	// Steps are the steps of recovery that changed the request, in a retry or because of an
	// earlier refusal of the same conversation. Their changes have their names as the rule.
	Steps []string `json:"steps,omitempty"`
	// Recovered is set in the reports that an [OnRecovered] hook gets.
	Recovered bool `json:"recovered,omitempty"`
	// Refusal is set in the reports that an [OnRefusal] hook gets.
	Refusal *Refusal `json:"refusal,omitempty"`
	// OverLimit is the limit in bytes, the provider's or the budget's, if the request is
	// still past it: only [Budget.Tokens] and [WithFit] cut text.
	OverLimit int `json:"overLimit,omitempty"`
	// Remarks are about a session's file. They are no changes, and [OnChange] does not get them.
	Remarks []session.Remark `json:"remarks,omitempty"`
	// SkippedEntries are the entries of a batch that could not be rewritten.
	SkippedEntries []BatchEntry `json:"skippedEntries,omitempty"`

	history historyDigest // lets [LogTo] know the conversation again
}

// Sanitize appends to dst the request body as the target will accept it. What no
// rule touches keeps its bytes. After an error dst is returned as it was.
//
// If the target states no API, the body's shape and model decide.
func Sanitize(ctx context.Context, dst, body []byte, target Target, opts ...Option) (out []byte, report Report, err error) {
	c := newConfig(opts)
	report.Target = c.target.or(target)
	c.collect(&report, func(onChange func(chain.Change)) { out, err = c.sanitize(ctx, dst, body, &report, onChange) })
	return out, report, err
}

func (c *config) sanitize(ctx context.Context, dst, body []byte, report *Report, onChange func(chain.Change)) ([]byte, error) {
	out, changed, err := c.rewrite(ctx, dst, body, report, onChange, c.preset)
	if err == nil && !changed {
		out = append(out, body...)
	}
	return out, err
}

// A changeList gathers changes in pooled memory, so that a report costs one
// allocation however long it is.
type changeList struct{ changes []chain.Change }

var changeLists = sync.Pool{New: func() any { return new(changeList) }}

// collect runs work with what receives its changes, and puts them in the report
// unless the caller takes them one by one.
func (c *config) collect(report *Report, work func(onChange func(chain.Change))) {
	if c.onChange != nil {
		work(c.onChange)
	} else {
		collect(report, work)
	}
}

func collect(report *Report, work func(onChange func(chain.Change))) {
	const maxPooledChanges = 1 << 16
	list, _ := changeLists.Get().(*changeList)
	work(func(change chain.Change) { list.changes = append(list.changes, change) })
	report.Changes = append(report.Changes, list.changes...)
	clear(list.changes)
	list.changes = list.changes[:0]
	if cap(list.changes) <= maxPooledChanges {
		changeLists.Put(list)
	}
}

// rewrite is [codec.Request.Rewrite] with the rules for the report's target, which
// it completes.
func (c *config) rewrite(ctx context.Context, dst, body []byte, report *Report, onChange func(chain.Change), rulesFor func(Target) chain.Chain) (out []byte, changed bool, err error) {
	out = dst
	defer recoverRule(&err)
	if len(body) > c.maxBytes {
		return dst, false, &codec.LimitError{Limit: c.maxBytes}
	}
	if report.Target.API == "" {
		report.Target, err = infer(body, report.Target)
		if err != nil {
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
	onChange, judged := c.judgeRequest(ctx, body, report, onChange)
	out, changed, err = request.Rewrite(ctx, dst, codec.Run{Chain: rulesFor(report.Target), OnChange: onChange})
	if err == nil || errors.Is(err, recovery.ErrHistoryRead) { // after another error a rule may still be at work on the memory
		request.Release()
	}
	judged(err)
	if err != nil {
		return out, changed, err
	}
	size := len(body)
	if changed {
		size = len(out) - len(dst)
	}
	report.OverLimit = c.exceededLimit(report.Target, size)
	return out, changed, nil
}

// shortName bounds a name that comes from outside, and goes into reports and logs.
func shortName(name string) string {
	const longest = 256
	if len(name) <= longest {
		return name
	}
	return strings.ToValidUTF8(name[:longest], "") + "…"
}

// recoverRule turns a panic into an error. The value may quote the transcript,
// so only its type is kept, unless the runtime made it.
func recoverRule(err *error) {
	switch v := recover().(type) {
	case nil:
	case interface{ RuntimeError() }:
		*err = fmt.Errorf("a rule panicked: %v", v)
	default:
		*err = fmt.Errorf("a rule panicked with a value of type %T", v)
	}
}
