package provider

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/turnwash/turnwash/provider/internal/httpbody"
)

// These errors, and those of package codec, are the reasons in [Report.Skipped].
var (
	ErrUnrecognized = errors.New("not a request to an API that turnwash knows")
	ErrEncoded      = httpbody.ErrEncoded
	ErrSigned       = errors.New("the request needs repair, but is signed with SigV4")
)

// ErrNotSent is wrapped, with the cause, by the error for a request that a transport refuses to send; see
// [FailClosed].
var ErrNotSent = errors.New("turnwash did not send the request")

// ErrBusy is wrapped by the error for a request that timed out waiting for memory; see [WithMemory].
var ErrBusy = httpbody.ErrBusy

// NewTransport returns a RoundTripper that sanitizes each request to an LLM API and sends it through next,
// or through [http.DefaultTransport] if next is nil. Responses stream through.
//
// With only the built-in rules it fails open: a request that it cannot repair is sent untouched, and the
// [OnReport] hook is told why. With a rule of the caller's it fails closed; see [FailClosed].
func NewTransport(next http.RoundTripper, opts ...Option) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return &transport{config: newConfig(opts), next: next, send: next.RoundTrip}
}

// Middleware does what [NewTransport] does, in the form that option.WithMiddleware takes in the official
// Anthropic and OpenAI SDKs.
func Middleware(
	opts ...Option,
) func(*http.Request, func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	c := newConfig(opts)
	return func(req *http.Request, send sender) (*http.Response, error) {
		resp, err := c.roundTrip(req, send)
		if errors.Is(err, ErrNotSent) { // those SDKs retry any error that comes without a response
			header := http.Header{"X-Should-Retry": {"false"}}
			resp = &http.Response{StatusCode: http.StatusBadRequest, Header: header, Body: http.NoBody, Request: req}
		}
		return resp, err
	}
}

type sender = func(*http.Request) (*http.Response, error)

type transport struct {
	*config
	next http.RoundTripper
	send sender // next.RoundTrip, bound once so that no request allocates for it
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.roundTrip(req, t.send)
}

// CloseIdleConnections lets [http.Client.CloseIdleConnections] reach the next transport.
func (t *transport) CloseIdleConnections() {
	if next, ok := t.next.(interface{ CloseIdleConnections() }); ok {
		next.CloseIdleConnections()
	}
}

// roundTrip is the whole way of a request: read, recognize, repair, send.
func (c *config) roundTrip(req *http.Request, send sender) (*http.Response, error) {
	x := c.newExchange(req, send)
	account := c.memoryBudget.Open(req.Context())
	defer account.Close()

	var err error
	if x.isWorthReading() {
		x.body, err = httpbody.Read(req, c.maxBytes, account)
		defer x.body.Release()
	}
	var first *attempt
	if err == nil {
		err = account.Repair(x.body.Plain(), func() { first = x.repair(x.recognize()) })
	}
	if err != nil {
		_ = x.body.Restore(req).Body.Close() // a body that is too large has been left open
		return nil, fmt.Errorf("turnwash: %w", err)
	}
	defer first.body.Release()
	return x.deliver(first)
}

// A notSentError wraps [ErrNotSent] and its cause.
type notSentError struct{ cause error }

func (e notSentError) Error() string   { return ErrNotSent.Error() + ": " + e.cause.Error() }
func (e notSentError) Unwrap() []error { return []error{ErrNotSent, e.cause} }

// RetryableError keeps the AWS SDK from trying again.
func (notSentError) RetryableError() bool { return false }
