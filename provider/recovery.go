package provider

import (
	"bytes"
	"cmp"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/provider/internal/answer"
	"github.com/turnwash/turnwash/provider/internal/refusal"
	"github.com/turnwash/turnwash/provider/internal/remedy"
)

// maxAttempts is how many requests one exchange may send.
const maxAttempts = 4

// follow looks at the response to the first attempt, and tries again while that may help.
func (x *exchange) follow(resp *http.Response, first *attempt) (*http.Response, error) {
	retries := x.memory != nil && !x.dryRun && first.report.Skipped == nil
	failure := answer.Inspect(resp, retries)
	if failure == nil {
		return resp, nil
	}
	original := x.caseOf(first, failure)
	if first.report.Skipped != nil {
		original.Sent = original.Original
	}
	attempts := 1
	if retries {
		accepted, sent := x.retry(first, original, failure)
		if accepted != nil {
			_ = resp.Body.Close()
			return accepted, nil
		}
		attempts += sent
	}
	if err := x.req.Context().Err(); err != nil && attempts > 1 {
		_ = resp.Body.Close()
		return nil, err
	}
	if x.onRefusal != nil {
		report := first.report
		report.Refusal = refusalOf(original, attempts)
		for _, hook := range x.onRefusal {
			hook(x.req.Context(), report)
		}
		if x.onRefusedBody != nil {
			x.onRefusedBody(x.req.Context(), report, original.Sent, failure.Body)
		}
	}
	return resp, nil
}

func (x *exchange) caseOf(a *attempt, failure *answer.Failure) *remedy.Case {
	return &remedy.Case{
		Refusal: refusal.Diagnose(failure.Status, failure.Body), Context: x.req.Context(), Target: x.target.inCatalog(), Format: x.target.API.format(),
		Original: x.plain.buf.B, Sent: a.body.buf.B, Rules: a.rules, Settings: a.settings,
	}
}

func refusalOf(c *remedy.Case, attempts int) *Refusal {
	r := &Refusal{Status: c.Status, Kind: string(c.Kind), Message: c.Message, Block: c.Block, Attempts: attempts}
	var err error
	func() {
		defer recoverRule(&err) // then the place is that in the body as sent
		place := c.Place()
		r.Message, r.Block = int(place.Message), int(place.Block)
	}()
	return r
}

// retry returns the response to the first attempt that is accepted, or nil, and how many it sent.
func (x *exchange) retry(last *attempt, c *remedy.Case, failure *answer.Failure) (_ *http.Response, sent int) {
	earlier, tries := []*attempt{last}, make(map[refusal.Kind]int)
	defer func() {
		for _, a := range earlier[1:] {
			a.body.release()
		}
	}()
	for sent < maxAttempts-1 && x.req.Context().Err() == nil {
		kind := c.Kind
		c.Tries, c.IsLast = tries[kind], sent == maxAttempts-2
		tries[kind]++
		next := x.nextAttempt(c, failure, earlier)
		if next == nil {
			break
		}
		earlier = append(earlier, next)
		out, err := x.request(next)
		if err != nil {
			break
		}
		failure.LetGo()
		x.report(x.req, next.report)
		sent++
		resp, err := x.send(withOwnKey(out, sent))
		if err != nil {
			break
		}
		failure = answer.Inspect(resp, true)
		if failure == nil {
			x.memory.Learn(x.scope(), next.lessons)
			return resp, sent
		}
		_ = resp.Body.Close()
		c = x.caseOf(next, failure)
	}
	return nil, sent
}

// withOwnKey keeps a server from answering a retry with what it stored for the attempt before.
func withOwnKey(req *http.Request, retry int) *http.Request {
	const name = "Idempotency-Key"
	if key := req.Header.Get(name); key != "" && !strings.HasPrefix(req.Header.Get("Authorization"), "AWS4-") {
		req.Header = req.Header.Clone()
		req.Header.Set(name, key+"-"+strconv.Itoa(retry))
	}
	return req
}

// nextAttempt returns the first remedy that gives a body that has not been sent, or nil.
func (x *exchange) nextAttempt(c *remedy.Case, failure *answer.Failure, earlier []*attempt) *attempt {
	var err error
	defer recoverRule(&err) // in the caller's remedy; the refusal then stands
	for name, lessons := range x.candidates(c, failure, earlier[len(earlier)-1].lessons) {
		next := x.prepare(&lessons)
		isRepeat := slices.ContainsFunc(earlier, func(a *attempt) bool { return bytes.Equal(a.body.buf.B, next.body.buf.B) })
		if next.report.Skipped == nil && !isRepeat {
			next.report.Retry = name
			return &next
		}
		next.body.release()
	}
	return nil
}

// candidates iterates over the remedies that the options allow, each with its name.
func (c *config) candidates(refused *remedy.Case, failure *answer.Failure, sofar remedy.Lessons) iter.Seq2[string, remedy.Lessons] {
	return func(yield func(string, remedy.Lessons) bool) {
		for i, own := range c.remedies {
			if own.Matches(failure.Status, failure.Body) && !yield(cmp.Or(own.Name, "own remedy"), remedy.WithOwn(sofar, i)) {
				return
			}
		}
		for read := range c.readings(refused) {
			for lessons := range remedy.Candidates(read, sofar) {
				if !yield(string(read.Kind), lessons) {
					return
				}
			}
		}
	}
}

// readings iterates over the ways to treat a refusal that the options allow. Providers say
// "too long" of too many bytes, and a request that is too large without media can only lose text.
func (c *config) readings(refused *remedy.Case) iter.Seq[*remedy.Case] {
	var readings []*remedy.Case
	allow := func(allowed bool, kind refusal.Kind) {
		read := *refused
		if kind != read.Kind {
			read.Kind, read.Used = kind, len(read.Sent) // a limit, if there is one, is in bytes
		}
		if allowed {
			readings = append(readings, &read)
		}
	}
	switch refused.Kind {
	case refusal.Tokens, refusal.Bytes:
		allow(c.recovers && (refused.Kind == refusal.Bytes || refused.MostlyMedia()), refusal.Bytes)
		allow(c.fits, refusal.Tokens)
	case refusal.MessageCount:
		allow(c.fits, refusal.MessageCount)
	default:
		if c.recovers {
			return refused.Readings()
		}
	}
	return slices.Values(readings)
}
