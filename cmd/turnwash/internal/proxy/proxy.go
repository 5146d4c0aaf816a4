// Package proxy is the HTTP server around provider's transport: routes, logs and metrics.
// It makes no repair of its own.
package proxy

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/turnwash/turnwash/provider"
)

// A Route forwards the requests under a path to one upstream.
type Route struct {
	// Prefix is taken off the path, and the rest appended to the upstream's. It is empty,
	// or starts with a slash and does not end in one.
	Prefix   string
	Upstream *url.URL
	// Header, if not empty, limits the route to requests that have this header.
	Header string
	// Target is what cannot be detected from the upstream's URL.
	Target provider.Target
}

// Config says what a [Proxy] does.
type Config struct {
	Routes  []Route
	Options []provider.Option
	Logger  *slog.Logger
	// MaxBytes is the size limit of a request to an LLM API.
	MaxBytes int64
	// HeaderTimeout is how long an upstream may take to start its answer, and BodyTimeout
	// how long a client may pause within its body.
	HeaderTimeout, BodyTimeout time.Duration
	// NoWebSocket refuses upgrades on the Responses API, whose frames cannot be repaired.
	NoWebSocket bool
	// SaveRefused is a folder for refused requests, or empty.
	SaveRefused string
	// Authorities are PEM files of certificates to trust beside the system's.
	Authorities []string
}

// A Proxy is an [http.Handler].
type Proxy struct {
	Config
	Metrics *Metrics

	forwards      []http.Handler // one for each route
	warnOfUpgrade sync.Once
}

// New returns a proxy. The route with the longest prefix wins, and of those the first.
func New(c Config) *Proxy {
	c.Logger = slog.New(withIDs{c.Logger.Handler()})
	c.Routes = slices.Clone(c.Routes)
	slices.SortStableFunc(c.Routes, func(a, b Route) int { return len(b.Prefix) - len(a.Prefix) })
	p := &Proxy{Config: c, Metrics: new(Metrics)}

	base, _ := http.DefaultTransport.(*http.Transport)
	base = base.Clone()
	base.ResponseHeaderTimeout, base.MaxIdleConnsPerHost = c.HeaderTimeout, base.MaxIdleConns
	base.DisableCompression = true // what the client asked for goes through as it is
	if len(c.Authorities) > 0 {
		base.TLSClientConfig = &tls.Config{RootCAs: trusted(c.Authorities, c.Logger)}
	}

	log := provider.LogTo(c.Logger)
	opts := append(slices.Clip(c.Options), provider.OnReport(log), provider.OnRefusal(log), provider.OnReport(p.observe), provider.OnRefusal(p.observe),
		provider.OnRecovered(log), provider.OnRecovered(p.countRecovery))
	if c.SaveRefused != "" {
		opts = append(opts, provider.OnRefusedBody((&archive{folder: c.SaveRefused, logger: c.Logger}).save))
	}
	for _, route := range c.Routes {
		p.forwards = append(p.forwards, &httputil.ReverseProxy{
			Rewrite:        func(r *httputil.ProxyRequest) { r.Out.URL, r.Out.Host = route.urlFor(r.Out.URL), "" },
			Transport:      provider.NewTransport(timed{base}, append(slices.Clip(opts), provider.WithTarget(route.Target))...),
			FlushInterval:  -1,
			ModifyResponse: p.finish,
			ErrorLog:       slog.NewLogLogger(c.Logger.Handler(), slog.LevelWarn),
			ErrorHandler:   p.answerFailure,
		})
	}
	return p
}

func (r *Route) takes(req *http.Request) bool {
	rest, ok := strings.CutPrefix(req.URL.EscapedPath(), r.Prefix)
	return ok && (rest == "" || rest[0] == '/' || r.Prefix == "") && (r.Header == "" || req.Header.Get(r.Header) != "")
}

// urlFor returns the upstream's URL for a client's.
func (r *Route) urlFor(in *url.URL) *url.URL {
	rest := *in
	rest.Path, rest.RawPath = strings.TrimPrefix(in.Path, r.Prefix), strings.TrimPrefix(in.RawPath, r.Prefix)
	isWhole := rest.Path == ""
	rewritten := httputil.ProxyRequest{Out: &http.Request{URL: &rest}}
	rewritten.SetURL(r.Upstream)
	if isWhole { // SetURL has added a slash.
		rest.Path, rest.RawPath = r.Upstream.Path, r.Upstream.RawPath
	}
	return &rest
}

// ServeHTTP holds only the requests that would be repaired to the size limit, so that an
// upload of any size goes through.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(p.Routes, func(route Route) bool { return route.takes(r) })
	if i < 0 {
		answer(w, http.StatusNotFound, "no route has this path (see --route and --upstream)")
		return
	}
	route, state := &p.Routes[i], newExchange(r)
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, state))
	target, known := provider.Detect(route.urlFor(r.URL))
	if isResponses := target.API == provider.Responses || target.API == provider.CodexResponses; isResponses && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		if p.NoWebSocket {
			answer(w, http.StatusUpgradeRequired, "WebSocket is off, since its frames cannot be repaired: use HTTP")
			return
		}
		p.warnOfUpgrade.Do(func() {
			p.Logger.WarnContext(r.Context(), "WebSocket connections pass unrepaired; --no-websocket makes clients fall back to HTTP")
		})
	}
	if r.ContentLength != 0 {
		r.Body = &watchedBody{ReadCloser: r.Body, control: http.NewResponseController(w), patience: p.BodyTimeout, exchange: state}
	}
	if known || route.Target.API != "" && strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		r.Body = http.MaxBytesReader(w, r.Body, p.MaxBytes)
		if r.ContentLength > p.MaxBytes {
			p.answerFailure(w, r, &http.MaxBytesError{Limit: p.MaxBytes})
			return
		}
	}
	p.forwards[i].ServeHTTP(w, r)
}
