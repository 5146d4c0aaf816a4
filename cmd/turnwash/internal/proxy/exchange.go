package proxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnwash/turnwash/provider"
)

// An exchange is what the proxy knows of one request, which carries it in its context.
type exchange struct {
	ids    []slog.Attr
	route  string          // its prefix
	report provider.Report // of the attempt whose answer the client gets
	isLLM  bool

	// The time that we add runs from the end of the client's body, and from the start of
	// each answer, to the next request to the upstream.
	since atomic.Int64 // in nanoseconds after began; a body may be read from another goroutine
	began time.Time
	added time.Duration
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

// newExchange keeps a client's ids for the log, but only if they are well formed.
func newExchange(r *http.Request, route string) *exchange {
	x := &exchange{route: route, began: time.Now()}
	id := cmp.Or(r.Header.Get("X-Request-Id"), r.Header.Get("X-Client-Request-Id"), r.Header.Get("X-Correlation-Id"))
	if isShortName(id, "_.:=/+-") {
		x.ids = append(x.ids, slog.String("request_id", id))
	}
	if match := traceparent().FindStringSubmatch(r.Header.Get("Traceparent")); match != nil {
		x.ids = append(x.ids, slog.String("trace_id", match[1]))
	}
	return x
}

var traceparent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{2}-([0-9a-f]{32})-`) })

// isShortName reports whether text has 1 to 128 characters, each an ASCII letter, a digit or in punctuation.
func isShortName(text, punctuation string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return text != "" && len(text) <= 128 && strings.Trim(text, alphanumeric+punctuation) == ""
}

func (x *exchange) startClock() { x.since.Store(int64(time.Since(x.began))) }

// timed stops the clock while an upstream is at work.
type timed struct{ next http.RoundTripper }

func (t timed) RoundTrip(req *http.Request) (*http.Response, error) {
	x := exchangeOf(req.Context())
	x.added += time.Since(x.began) - time.Duration(x.since.Load())
	defer x.startClock()
	return t.next.RoundTrip(req)
}

// observe is told of each attempt, and of a refusal that the client gets.
func (p *Proxy) observe(ctx context.Context, r provider.Report) {
	x := exchangeOf(ctx)
	if errors.Is(r.Skipped, provider.ErrUnrecognized) {
		return
	}
	x.report, x.isLLM = r, true
	if r.Retry != "" {
		p.Metrics.add(retries, r.Retry)
	}
}

// countRecovery is told of a retry that was accepted.
func (p *Proxy) countRecovery(ctx context.Context, r provider.Report) {
	p.Metrics.add(searches, "recovered")
	p.Metrics.byRoute.countRecovery(exchangeOf(ctx).route, r.Target.Model)
	for _, step := range r.Steps {
		p.Metrics.add(steps, step)
	}
}

// finish tells the client what was done to its request.
func (p *Proxy) finish(resp *http.Response) error {
	x := exchangeOf(resp.Request.Context())
	p.Metrics.count(x)
	p.Metrics.byRoute.count(x, resp.StatusCode)
	var rules []string
	for _, change := range x.report.Changes {
		if !slices.Contains(rules, change.Rule) {
			rules = append(rules, change.Rule)
		}
	}
	if wasSent := !x.report.DryRun && x.report.SkipReason == ""; rules == nil || !wasSent {
		return nil
	}
	resp.Header.Set("Turnwash-Rules", strings.Join(rules, ", "))
	if cut := x.report.Cut(); cut > 0 {
		resp.Header.Set("Turnwash-Cut-Bytes", strconv.Itoa(cut))
	}
	return nil
}

// withIDs puts the ids of a request on each line that is logged with its context.
type withIDs struct{ slog.Handler }

func (h withIDs) Handle(ctx context.Context, r slog.Record) error {
	if x := exchangeOf(ctx); x != nil {
		r = r.Clone()
		r.AddAttrs(x.ids...)
	}
	return h.Handler.Handle(ctx, r)
}

var errStalled = errors.New("the client stopped sending its body")

// A watchedBody fails if its client pauses for too long.
type watchedBody struct {
	io.ReadCloser
	control  *http.ResponseController
	patience time.Duration
	exchange *exchange
	ended    bool
}

func (b *watchedBody) Read(p []byte) (int, error) {
	if b.ended || b.patience <= 0 { // a deadline now would end the wait for the answer
		return b.ReadCloser.Read(p)
	}
	_ = b.control.SetReadDeadline(time.Now().Add(b.patience)) // every connection of ours has deadlines
	n, err := b.ReadCloser.Read(p)
	b.ended = err != nil
	b.exchange.startClock()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, errStalled
	}
	_ = b.control.SetReadDeadline(time.Time{})
	return n, err
}
