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
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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
	Handling
}

// Handling says what a [Route] does with its requests.
type Handling struct {
	Options []provider.Option
	// MaxBytes is the size limit of a request to the known path of an LLM API.
	MaxBytes int64
	// HeaderTimeout is how long an upstream may take to start its answer, and BodyTimeout
	// how long a client may pause within its body.
	HeaderTimeout, BodyTimeout time.Duration
	// NoWebSocket refuses upgrades on the Responses API, whose frames cannot be repaired.
	NoWebSocket bool
	// SaveRefused is a folder for refused requests, or empty.
	SaveRefused string
}

// Config says what a [Proxy] does.
type Config struct {
	Routes []Route
	Logger *slog.Logger
	// Authorities are PEM files of certificates to trust beside the system's.
	Authorities []string
}

// A Proxy is an [http.Handler].
type Proxy struct {
	Config
	Metrics *Metrics

	forwards      []http.Handler // one for each route
	warnOfUpgrade sync.Once
	isLeaving     atomic.Bool
}

// New returns a proxy. The route with the longest prefix wins, and of those the first.
func New(c Config) *Proxy {
	c.Logger = slog.New(withIDs{c.Logger.Handler()})
	c.Routes = slices.Clone(c.Routes)
	slices.SortStableFunc(c.Routes, func(a, b Route) int { return len(b.Prefix) - len(a.Prefix) })
	p := &Proxy{Config: c, Metrics: new(Metrics)}

	base, _ := http.DefaultTransport.(*http.Transport)
	base = base.Clone()
	base.MaxIdleConnsPerHost = base.MaxIdleConns
	base.DisableCompression = true // what the client asked for goes through as it is
	if len(c.Authorities) > 0 {
		base.TLSClientConfig = &tls.Config{RootCAs: trusted(c.Authorities, c.Logger)}
	}

	log := provider.LogTo(c.Logger)
	hooks := []provider.Option{
		provider.OnReport(log), provider.OnRefusal(log), provider.OnRecovered(log),
		provider.OnReport(p.observe), provider.OnRefusal(p.observe), provider.OnRecovered(p.countRecovery),
	}
	archives := make(map[string]*archive) // one for each folder, since it numbers the files there
	for _, route := range c.Routes {
		opts := slices.Concat(route.Options, hooks, []provider.Option{provider.WithTarget(route.Target), provider.DetectByShape()})
		if route.SaveRefused != "" {
			folder := filepath.Clean(route.SaveRefused)
			if archives[folder] == nil {
				archives[folder] = &archive{folder: folder, logger: c.Logger}
			}
			opts = append(opts, provider.OnRefusedBody(archives[folder].save))
		}
		upstream := base.Clone()
		upstream.ResponseHeaderTimeout = route.HeaderTimeout
		p.forwards = append(p.forwards, &httputil.ReverseProxy{
			Rewrite:        func(r *httputil.ProxyRequest) { r.Out.URL, r.Out.Host = route.urlFor(r.Out.URL), "" },
			Transport:      provider.NewTransport(timed{upstream}, opts...),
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

// ServeHTTP holds only the known paths of LLM APIs to the size limit, so that embeddings and
// uploads of any size go through, whatever API the route states.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(p.Routes, func(route Route) bool { return route.takes(r) })
	if i < 0 {
		answer(w, http.StatusNotFound, "no route has this path (see --route and --upstream)")
		return
	}
	route, state := &p.Routes[i], newExchange(r, p.Routes[i].Prefix)
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, state))
	target, known := provider.Detect(route.urlFor(r.URL))
	if isResponses := target.API == provider.Responses || target.API == provider.CodexResponses; isResponses && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		if route.NoWebSocket {
			answer(w, http.StatusUpgradeRequired, "WebSocket is off, since its frames cannot be repaired: use HTTP")
			return
		}
		p.warnOfUpgrade.Do(func() {
			p.Logger.WarnContext(r.Context(), "WebSocket connections pass unrepaired; --no-websocket makes clients fall back to HTTP")
		})
	}
	if r.ContentLength != 0 {
		r.Body = &watchedBody{ReadCloser: r.Body, control: http.NewResponseController(w), patience: route.BodyTimeout, exchange: state}
	}
	if known {
		r.Body = http.MaxBytesReader(w, r.Body, route.MaxBytes)
		if r.ContentLength > route.MaxBytes {
			p.answerFailure(w, r, &http.MaxBytesError{Limit: route.MaxBytes})
			return
		}
	}
	p.forwards[i].ServeHTTP(w, r)
}
