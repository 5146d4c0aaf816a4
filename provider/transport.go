package provider

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/coding"
	"github.com/turnwash/turnwash/provider/internal/memory"
)

// The reasons in [Report.Skipped], besides the errors of package codec.
var (
	ErrUnrecognized = errors.New("not a request to an API that turnwash knows")
	ErrEncoded      = errors.New("the body is compressed, and cannot be read")
	ErrSigned       = errors.New("the request needs repair, but is signed with SigV4")
)

// ErrNotSent is wrapped by the errors of a transport with [FailClosed].
var ErrNotSent = errors.New("turnwash did not send the request")

// ErrBusy is wrapped by the error for a request that waited in vain for memory; see [WithMemory].
var ErrBusy = memory.ErrBusy

// NewTransport returns a RoundTripper that sanitizes each request to an LLM API
// and sends it through next, or through [http.DefaultTransport] if next is nil.
//
// It fails open: a request that it does not recognize, cannot parse, finds over
// a limit or cannot sign again goes out untouched, as it does if a rule panics,
// and the [OnReport] hook learns why. [FailClosed] changes that. Responses stream through.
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
		return c.skip(req, target, err, send)
	}
	account := c.memoryBudget.Open(req.Context())
	defer account.Close()
	original := newSharedBody()
	err = original.fill(io.LimitReader(req.Body, int64(c.maxBytes)+1), req.ContentLength, account)
	if err == nil && original.buf.Len() > c.maxBytes {
		// The buffer stays with the request, and so out of the pool.
		out := *req
		out.Body = prepend(original.buf.B, req.Body)
		return c.skip(&out, target, &codec.LimitError{Limit: c.maxBytes}, send)
	}
	defer original.release()
	_ = req.Body.Close()
	if err != nil {
		return nil, fmt.Errorf("turnwash: reading the request body: %w", err)
	}
	x := exchange{config: c, req: req, target: target, received: original, plain: original, coding: coding.Of(req.Header), send: send}
	if x.coding != "" {
		x.plain = newSharedBody()
		defer x.plain.release()
		switch err := c.decompress(x.plain, x.coding, original.buf.B, account); {
		case errors.Is(err, ErrBusy):
			return nil, fmt.Errorf("turnwash: %w", err)
		case err != nil:
			return c.skip(original.attach(req), target, err, send)
		}
	}
	if err := account.TakeForValues(x.plain.buf.B); err != nil {
		return nil, fmt.Errorf("turnwash: %w", err)
	}
	return x.do()
}

func (c *config) decompress(into *sharedBody, name string, data []byte, account *memory.Account) error {
	plain, err := coding.NewReader(name, bytes.NewReader(data))
	if err == nil {
		defer plain.Close()
		err = into.fill(io.LimitReader(plain, int64(c.maxBytes)+1), -1, account)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrEncoded, err)
	}
	if into.buf.Len() > c.maxBytes {
		return &codec.LimitError{Limit: c.maxBytes}
	}
	return nil
}

// skip sends a request untouched, if the transport may.
func (c *config) skip(req *http.Request, target Target, cause error, send sender) (*http.Response, error) {
	c.report(req, Report{Target: target, Skipped: cause})
	if c.failClosed && !errors.Is(cause, ErrUnrecognized) {
		return nil, notSent(req, cause)
	}
	return send(req)
}

func notSent(req *http.Request, cause error) error {
	_ = req.Body.Close()
	return fmt.Errorf("%w: %w", ErrNotSent, cause)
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
	switch {
	case !known && (target.API == "" || strings.HasPrefix(req.Header.Get("Content-Type"), "multipart/")):
		return target, ErrUnrecognized
	case req.ContentLength > int64(c.maxBytes):
		return target, &codec.LimitError{Limit: c.maxBytes}
	}
	return target, nil
}

// prepend puts back what has been read of a body.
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
	for _, hook := range c.onReport {
		hook(req.Context(), report)
	}
}
