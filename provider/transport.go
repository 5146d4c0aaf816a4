package provider

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
)

// These errors, and those of package codec, are the reasons in [Report.Skipped].
var (
	ErrUnrecognized = errors.New("not a request to an API that turnwash knows")
	ErrEncoded      = errors.New("the body is compressed, and cannot be read")
	ErrSigned       = errors.New("the request needs repair, but is signed with SigV4")
)

// ErrNotSent is wrapped by the errors of a transport with [FailClosed].
var ErrNotSent = errors.New("turnwash did not send the request")

// ErrBusy is wrapped by the error for a request that timed out waiting for memory; see [WithMemory].
var ErrBusy = httpbody.ErrBusy

// NewTransport returns a RoundTripper that sanitizes each request to an LLM API and sends it through next,
// or through [http.DefaultTransport] if next is nil. Responses stream through.
//
// It fails open. A request is sent untouched if the transport does not recognize it, cannot parse it, finds
// it over a limit or cannot sign it again, or if a rule panics. The [OnReport] hook is told why.
// [FailClosed] changes that.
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
	return newConfig(opts).roundTrip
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

func (c *config) roundTrip(req *http.Request, send sender) (*http.Response, error) {
	target, isKnownPath, cause := c.recognize(req)
	if cause != nil && (!isUnrelated(target, cause) || !c.screens(req)) {
		return c.skip(req, target, cause, send)
	}
	account := c.memoryBudget.Open(req.Context())
	defer account.Close()
	original := httpbody.NewBuffer()
	err := original.Fill(io.LimitReader(req.Body, int64(c.maxBytes)+1), req.ContentLength, account)
	if err == nil && original.Len() > c.maxBytes {
		// The request goes on reading from this buffer, so it is not returned to the pool.
		out := *req
		out.Body = prepend(original.B, req.Body)
		cause = cmp.Or[error](cause, &codec.LimitError{Limit: c.maxBytes})
		return c.skip(&out, target, c.screen(original.B, target, cause), send)
	}
	defer original.Release()
	_ = req.Body.Close()
	if err != nil {
		return nil, fmt.Errorf("turnwash: reading the request body: %w", err)
	}
	x := exchange{config: c, req: req, target: target, received: original, plain: original, send: send}
	if x.coding = httpbody.CodingOf(req.Header); x.coding != "" {
		x.plain = httpbody.NewBuffer()
		defer x.plain.Release()
		switch err := c.decompress(x.plain, x.coding, original.B, account); {
		case errors.Is(err, ErrBusy):
			return nil, fmt.Errorf("turnwash: %w", err)
		case err != nil:
			return c.skip(original.Attach(req), target, c.screen(x.plain.B, target, cmp.Or(cause, err)), send)
		}
	}
	if err := account.TakeForValues(x.plain.B); err != nil {
		return nil, fmt.Errorf("turnwash: %w", err)
	}
	if cause == nil && !isKnownPath {
		x.target, cause = byShape(x.plain.B, target)
	}
	if cause != nil {
		return c.skip(original.Attach(req), x.target, c.screen(x.plain.B, x.target, cause), send)
	}
	return x.do()
}

func (c *config) decompress(into *httpbody.Buffer, name string, data []byte, account *httpbody.Account) error {
	plain, err := httpbody.NewDecoder(name, bytes.NewReader(data))
	if err == nil {
		defer plain.Close()
		err = into.Fill(io.LimitReader(plain, int64(c.maxBytes)+1), -1, account)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrEncoded, err)
	}
	if into.Len() > c.maxBytes {
		return &codec.LimitError{Limit: c.maxBytes}
	}
	return nil
}

// skip reports why a request is not repaired, and sends it untouched unless [FailClosed] forbids that.
func (c *config) skip(req *http.Request, target Target, cause error, send sender) (*http.Response, error) {
	if isUnrelated(target, cause) {
		cause = ErrUnrecognized
	}
	report := Report{Target: target, Skipped: cause}
	c.report(req, report)
	if c.failClosed && !errors.Is(cause, ErrUnrecognized) {
		return nil, notSent(req, cause)
	}
	resp, err := send(req)
	if err != nil || c.onRefusal == nil || req.Method != http.MethodPost {
		return resp, err
	}
	if failure := httpbody.Inspect(resp, nil); failure != nil {
		kind := apierror.Read(failure.Status, failure.Body).Kind
		report.Target.Model, report.SkipReason = shortName(target.Model), cause.Error()
		report.Refusal = &Refusal{Status: failure.Status, Kind: string(kind), Message: -1, Block: -1, Attempts: 1}
		c.onRefusal.call(req.Context(), report)
	}
	return resp, nil
}

func notSent(req *http.Request, cause error) error {
	_ = req.Body.Close()
	return fmt.Errorf("%w: %w", ErrNotSent, cause)
}

// prepend returns a body that yields the bytes already read, and then the rest.
func prepend(read []byte, rest io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(read), rest), rest}
}

func (c *config) report(req *http.Request, report Report) {
	report.NotSent = c.failClosed && report.Skipped != nil && !errors.Is(report.Skipped, ErrUnrecognized)
	report.Target.Model = shortName(report.Target.Model)
	if report.Skipped != nil {
		report.SkipReason = report.Skipped.Error()
	}
	c.onReport.call(req.Context(), report)
}
