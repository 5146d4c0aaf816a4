package provider

import (
	"net/http"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/coding"
	"github.com/turnwash/turnwash/provider/internal/policy"
	"github.com/turnwash/turnwash/provider/internal/remedy"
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
}

// An attempt is a body ready to go out, and how it was made. It holds a reference to the body.
type attempt struct {
	body     *sharedBody // decompressed
	report   Report
	lessons  remedy.Lessons
	settings policy.Settings
	rules    chain.Chain
}

func (x *exchange) do() (*http.Response, error) {
	first := x.prepare(nil)
	defer first.body.release()
	out, err := x.request(&first)
	if err != nil {
		first.report.Skipped = err
		out = x.received.attach(x.req)
	}
	x.report(x.req, first.report)
	if x.failClosed && first.report.Skipped != nil {
		return nil, notSent(out, first.report.Skipped)
	}
	resp, err := x.send(out)
	if err != nil || x.memory == nil && x.onRefusal == nil {
		return resp, err
	}
	return x.follow(resp, &first)
}

// prepare repairs the request with these lessons or, if they are nil, with those that
// the transport remembers. If that changes nothing or fails, the attempt has the original.
func (x *exchange) prepare(lessons *remedy.Lessons) attempt {
	a := attempt{report: Report{Target: x.target, DryRun: x.dryRun}, body: newSharedBody()}
	rulesFor := func(t Target) chain.Chain {
		x.target = t
		if lessons == nil && x.memory != nil {
			lessons = x.memory.Recall(x.scope)
		}
		a.useLessons(x.config, t, lessons)
		return a.rules
	}
	var changed bool
	repair := func(onChange func(chain.Change)) {
		a.body.buf.B, changed, a.report.Skipped = x.rewrite(x.req.Context(), a.body.buf.B, x.plain.buf.B, &a.report, onChange, rulesFor)
	}
	if x.onReport == nil && x.onRefusal == nil {
		repair(x.onChange)
	} else {
		x.collect(&a.report, repair)
	}
	if a.report.Skipped != nil {
		a.report.Changes = nil
	}
	if !changed || x.dryRun {
		a.body.release()
		a.body = x.plain
		a.body.refs.Add(1)
	}
	return a
}

func (x *exchange) scope() remedy.Scope { return remedy.ScopeOf(x.req, x.target.Model) }

// useLessons chooses the rules. Those of the lessons come first, since they know blocks
// as the caller wrote them, and the caller's own rules must see the text that they make.
func (a *attempt) useLessons(c *config, t Target, lessons *remedy.Lessons) {
	if lessons == nil {
		a.settings, a.rules = c.Settings, c.preset(t)
		return
	}
	settings, first := lessons.Apply(t.inCatalog(), c.Settings)
	for _, i := range lessons.Own {
		first, settings.Open = append(first, c.remedies[i].Rules...), true
	}
	first = slices.DeleteFunc(first, func(r chain.Rule) bool { return slices.Contains(c.without, r.Name) })
	a.lessons, a.settings = *lessons, settings
	a.rules = c.customized(t, policy.Preset(t.inCatalog(), settings)).Prepend(first...)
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
