package provider

import (
	"net/http"

	"github.com/turnwash/turnwash/chain"
)

// An exchange is one request whose body has been read.
type exchange struct {
	*config
	req      *http.Request
	target   Target
	original *sharedBody
	send     sender
}

// An attempt is a request ready to go out. It holds a reference to its body.
type attempt struct {
	req    *http.Request
	body   *sharedBody
	report Report
}

func (x *exchange) do() (*http.Response, error) {
	first := x.prepare(x.refused.rules(x)...)
	defer first.body.release()
	x.report(x.req, first.report)
	if x.failClosed && first.report.Skipped != nil {
		return nil, notSent(first.req, first.report.Skipped)
	}
	resp, err := x.send(first.req)
	if err != nil || x.refused == nil || x.dryRun || first.report.Skipped != nil {
		return resp, err
	}
	return x.recoverFrom(resp, first)
}

// prepare repairs the original with the given rules and then the preset's. If
// that changes nothing or fails, the attempt sends the original.
func (x *exchange) prepare(first ...chain.Rule) attempt {
	report, body := &Report{Target: x.target, DryRun: x.dryRun}, newSharedBody()
	var changed bool
	repair := func(onChange func(chain.Change)) {
		body.buf.B, changed, report.Skipped = x.rewrite(x.req.Context(), body.buf.B, x.original.buf.B, report, onChange, first...)
	}
	if len(x.onReport) == 0 {
		repair(x.onChange)
	} else {
		x.collect(report, repair)
	}
	if report.Skipped != nil {
		report.Changes = nil
	}
	if changed && !x.dryRun {
		out := body.attach(x.req)
		report.Skipped = x.sign(out, body.buf.B)
		if report.Skipped == nil {
			return attempt{out, body, *report}
		}
		_ = out.Body.Close()
	}
	body.release()
	x.original.refs.Add(1)
	return attempt{x.original.attach(x.req), x.original, *report}
}
