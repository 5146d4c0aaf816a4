package proxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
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

// An exchange is the proxy's state for one client request. It is stored in the request's context.
type exchange struct {
	ids      []slog.Attr     // the request and trace ids, for the log
	route    string          // the prefix of the request's route
	report   provider.Report // the report of the attempt whose answer the client gets
	isLLM    bool
	upstream *url.URL      // where the request goes
	user     *url.Userinfo // kept out of upstream, which an error may quote

	// These measure the latency that the proxy adds. The clock starts when the client's body has been
	// read or an upstream's response arrives, and stops when the next attempt is sent.
	since atomic.Int64 // when the clock started, in nanoseconds after began; atomic as any goroutine may read the body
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

// address points a request at its upstream. The upstream's user replaces the client's Authorization header,
// since SDKs send one even to a server that needs no key.
func address(r *httputil.ProxyRequest) {
	x := exchangeOf(r.In.Context())
	r.Out.URL, r.Out.Host = x.upstream, ""
	if x.user.String() != "" {
		password, _ := x.user.Password()
		r.Out.SetBasicAuth(x.user.Username(), password)
	}
}

// timed is a RoundTripper that stops the exchange's clock while it waits for the upstream.
type timed struct{ next http.RoundTripper }

func (t timed) RoundTrip(req *http.Request) (*http.Response, error) {
	x := exchangeOf(req.Context())
	x.added += time.Since(x.began) - time.Duration(x.since.Load())
	defer x.startClock()
	return t.next.RoundTrip(req)
}

// observe receives the report of each attempt, and that of a refusal which is passed on to the client.
func (p *Proxy) observe(ctx context.Context, r provider.Report) {
	if errors.Is(r.Skipped, provider.ErrUnrecognized) {
		return
	}
	x := exchangeOf(ctx)
	x.report, x.isLLM = r, true
	if r.Retry != "" {
		p.metrics.add(Retries, x, r.Retry, 1)
	}
}

// finish counts an upstream's response, and adds headers that tell the client how its request was changed.
func (p *Proxy) finish(resp *http.Response) error {
	x := exchangeOf(resp.Request.Context())
	p.metrics.countAnswer(x, resp.StatusCode)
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

// withIDs is a log handler that adds the request and trace ids to records logged with a request's context.
type withIDs struct{ slog.Handler }

func (h withIDs) Handle(ctx context.Context, r slog.Record) error {
	if x := exchangeOf(ctx); x != nil {
		r = r.Clone()
		r.AddAttrs(x.ids...)
	}
	return h.Handler.Handle(ctx, r)
}

var errStalled = errors.New("the client stopped sending its body")

// A watchedBody is a request body whose Read fails if the client sends nothing for longer than timeout.
type watchedBody struct {
	io.ReadCloser
	control  *http.ResponseController
	timeout  time.Duration
	exchange *exchange
	ended    bool
}

func (b *watchedBody) Read(p []byte) (int, error) {
	if b.ended { // a read deadline would now cancel the waiting request
		return b.ReadCloser.Read(p)
	}
	if b.timeout > 0 {
		_ = b.control.SetReadDeadline(time.Now().Add(b.timeout)) // the server's connections all support deadlines
	}
	n, err := b.ReadCloser.Read(p)
	b.ended = err != nil
	b.exchange.startClock()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, errStalled
	}
	_ = b.control.SetReadDeadline(time.Time{})
	return n, err
}
