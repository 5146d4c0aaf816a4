package provider

import (
	"errors"
	"net/http"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/answer"
	"github.com/turnwash/turnwash/provider/internal/coding"
	"github.com/turnwash/turnwash/provider/internal/policy"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// An exchange is one request whose body has been read.
type exchange struct {
	*config
	req    *http.Request
	target Target
	// received is the body as it came, and plain the same decompressed.
	received, plain *sharedBody
	coding          string
	send            sender
	recall          *recovery.Recall // nil until the lessons are looked at
	sent            int              // how many attempts have gone out
}

// An attempt is one form of the request, how it was made, and its answer. It holds a reference to the body.
type attempt struct {
	*recovery.Attempt
	body   *sharedBody // decompressed
	report Report

	resp    *http.Response
	err     error
	failure *answer.Failure // nil unless the response is an error
}

// recoveryRule is the name that switches off all of recovery.
const recoveryRule = "recovery"

func (x *exchange) do() (*http.Response, error) {
	first := x.prepareFirst()
	defer first.body.release()
	out, err := x.request(first)
	if err != nil {
		first.report.Skipped = err
		out = x.received.attach(x.req)
	}
	x.announce(first)
	if x.failClosed && first.report.Skipped != nil {
		return nil, notSent(out, first.report.Skipped)
	}
	first.resp, first.err = x.send(withOwnKey(out, first)) //nolint:bodyclose // it goes to the caller
	if x.memory == nil && x.onRefusal == nil {
		return first.resp, first.err
	}
	return x.follow(first)
}

// prepareFirst repairs the request with the preset, and with the conversation's lesson if it has one.
func (x *exchange) prepareFirst() *attempt {
	if isBatch(x.req.URL) {
		return x.prepareBatch()
	}
	a := x.prepare(new(recovery.Attempt), x.memory != nil && !x.memory.Empty())
	if errors.Is(a.report.Skipped, recovery.ErrRecalled) {
		a.body.release()
		a = x.prepare(&recovery.Attempt{Plan: x.recall.Lesson.Plan}, false)
	}
	return a
}

// readHistory reports whether the history could be read. It cannot if it is empty, or if the
// request's context switches recovery off.
func (x *exchange) readHistory() bool {
	if x.recaller().History == nil {
		x.recall.Always = true
		x.prepare(new(recovery.Attempt), true).body.release()
	}
	return x.recall.History != nil
}

func (x *exchange) recaller() *recovery.Recall {
	if x.recall == nil {
		tenant, _ := x.req.Context().Value(tenantKey{}).(string)
		x.recall = &recovery.Recall{Memory: x.memory, Scope: recovery.ScopeOf(x.req, x.target.inCatalog(), tenant)}
	}
	return x.recall
}

// prepare repairs the request with the preset and a plan. If that changes nothing or fails,
// the attempt has the original. With recalls it may fail with [recovery.ErrRecalled].
func (x *exchange) prepare(form *recovery.Attempt, recalls bool) *attempt {
	a := &attempt{Attempt: form, report: Report{Target: x.target, DryRun: x.dryRun}, body: newSharedBody()}
	rulesFor := func(t Target) chain.Chain {
		x.target = t
		a.Rules = x.rules(a.Plan)
		if recalls {
			return a.Rules.Prepend(chain.Rule{Name: recoveryRule, Middleware: x.recaller().Wrap})
		}
		return a.Rules
	}
	var changed bool
	repair := func(onChange func(chain.Change)) {
		a.body.buf.B, changed, a.report.Skipped = x.rewrite(x.req.Context(), a.body.buf.B, x.plain.buf.B, &a.report, onChange, rulesFor)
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
		isUsed := step.Remedy > 0 || slices.ContainsFunc(a.report.Changes, func(c chain.Change) bool { return c.Rule == step.Name })
		if isUsed && !slices.Contains(a.report.Steps, step.Name) {
			a.report.Steps = append(a.report.Steps, step.Name)
		}
	}
	if !changed || x.dryRun {
		a.body.release()
		a.body = x.plain
		a.body.refs.Add(1)
	}
	a.Body = a.body.buf.B
	return a
}

// rules returns the chain for a plan. The caller's remedies come first.
func (x *exchange) rules(plan recovery.Plan) chain.Chain {
	if plan == nil {
		return x.preset(x.target)
	}
	open := *x.config
	open.Open = true
	uses := slices.DeleteFunc(plan.Uses(x.recall.History), func(u policy.Use) bool { return !x.allows(u.Name) })
	rules := policy.WithSteps(open.preset(x.target), x.target.inCatalog(), x.Settings, uses)
	for i, remedy := range slices.Backward(x.remedies) {
		if slices.ContainsFunc(plan, func(s recovery.Step) bool { return s.Remedy == i+1 && s.Name == remedy.name() }) {
			rules = rules.Prepend(chain.New(remedy.Rules...).Without(x.without...).Rules()...)
		}
	}
	return rules
}

// announce tells the hooks of an attempt that is about to go out.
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

// request returns the request that sends an attempt: compressed and signed as the original was.
func (x *exchange) request(a *attempt) (*http.Request, error) {
	if a.body == x.plain {
		return x.received.attach(x.req), nil
	}
	body := a.body
	if x.coding != "" {
		body = newSharedBody() // never released, so the collector has it once the request is gone
		if err := coding.Encode(body.buf, x.coding, a.body.buf.B); err != nil {
			return nil, err
		}
	}
	out := body.attach(x.req)
	if err := x.sign(out, body.buf.B); err != nil {
		_ = out.Body.Close()
		return nil, err
	}
	return out, nil
}
