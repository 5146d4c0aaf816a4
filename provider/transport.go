package provider

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
)

// The reasons in [Report.Skipped], besides the errors of package codec.
var (
	ErrUnrecognized = errors.New("not a request to an API that turnwash knows")
	ErrEncoded      = errors.New("the body is compressed")
	ErrSigned       = errors.New("the request needs repair, but is signed with SigV4")
)

// NewTransport returns a RoundTripper that sanitizes each request to an LLM API
// and sends it through next, or through [http.DefaultTransport] if next is nil.
//
// It fails open: a request that it does not recognize, cannot parse, finds over
// a limit or cannot sign again goes out untouched, as it does if a rule panics,
// and the [OnReport] hook learns why. Responses stream through.
func NewTransport(next http.RoundTripper, opts ...Option) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return &transport{config: newConfig(opts), next: next, send: next.RoundTrip}
}

// Middleware is [NewTransport] for option.WithMiddleware of the official
// Anthropic and OpenAI SDKs.
func Middleware(opts ...Option) func(*http.Request, func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	return newConfig(opts).roundTrip
}

type sender = func(*http.Request) (*http.Response, error)

type transport struct {
	*config
	next http.RoundTripper
	send sender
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
	target, err := c.recognize(req)
	if err != nil {
		c.report(req, Report{Target: target, Skipped: err})
		return send(req)
	}
	original := newSharedBody()
	err = readBody(original, req, c.maxBytes)
	if err == nil && original.buf.Len() > c.maxBytes {
		// The buffer stays with the request, and so out of the pool.
		c.report(req, Report{Target: target, Skipped: &codec.LimitError{Limit: c.maxBytes}})
		out := *req
		out.Body = prepend(original.buf.B, req.Body)
		return send(&out)
	}
	defer original.release()
	if _ = req.Body.Close(); err != nil {
		return nil, fmt.Errorf("turnwash: reading the request body: %w", err)
	}
	x := exchange{config: c, req: req, target: target, original: original, send: send}
	return x.do()
}

// recognize returns the target of a request that is ours to look into.
func (c *config) recognize(req *http.Request) (Target, error) {
	if req.Method != http.MethodPost || req.URL == nil || req.Body == nil || req.Body == http.NoBody {
		return Target{}, ErrUnrecognized
	}
	detected, known := Detect(req.URL)
	target := c.target.or(detected)
	if known && target.API.format() != detected.API.format() {
		target.API = detected.API // the stated API is for paths that do not tell
	}
	switch encoding := req.Header.Get("Content-Encoding"); {
	case !known && (target.API == "" || strings.HasPrefix(req.Header.Get("Content-Type"), "multipart/")):
		return target, ErrUnrecognized
	case encoding != "" && encoding != "identity":
		return target, ErrEncoded
	case req.ContentLength > int64(c.maxBytes):
		return target, &codec.LimitError{Limit: c.maxBytes}
	}
	return target, nil
}

// readBody reads at most one byte more than the limit.
func readBody(into *sharedBody, req *http.Request, limit int) error {
	// A declared length is trusted only so far: a client may never send it.
	into.buf.B = slices.Grow(into.buf.B, int(min(max(req.ContentLength, 0), maxPooledBody))+1)
	_, err := into.buf.ReadFrom(io.LimitReader(req.Body, int64(limit)+1))
	return err
}

// prepend puts back what has been read of a body.
func prepend(read []byte, rest io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(read), rest), rest}
}

func (c *config) report(req *http.Request, report Report) {
	if c.onReport != nil {
		c.onReport(req.Context(), report)
	}
}

// An exchange is one request whose body has been read.
type exchange struct {
	*config
	req      *http.Request
	target   Target
	original *sharedBody
	send     sender
}

func (x *exchange) do() (*http.Response, error) {
	body, report := x.repair()
	if body == nil {
		x.report(x.req, report)
		return x.send(x.original.attach(x.req))
	}
	defer body.release()
	if isSigned(x.req) {
		report.Skipped, body = ErrSigned, x.original
	}
	x.report(x.req, report)
	return x.send(body.attach(x.req))
}

// repair returns the repaired body, or nil if there is none.
func (x *exchange) repair(first ...chain.Rule) (*sharedBody, Report) {
	report, body := Report{Target: x.target}, newSharedBody()
	onChange := x.onChange
	if x.onReport != nil {
		onChange = x.listener(&report)
	}
	var changed bool
	body.buf.B, changed, report.Skipped = x.rewrite(x.req.Context(), body.buf.B, x.original.buf.B, &report, onChange, first...)
	if !changed {
		body.release()
		report.Changes = nil
		return nil, report
	}
	return body, report
}

func isSigned(req *http.Request) bool {
	return strings.HasPrefix(req.Header.Get("Authorization"), "AWS4-")
}
