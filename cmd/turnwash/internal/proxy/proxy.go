// Package proxy is the HTTP server around provider's transport: routes, logs and metrics.
// It makes no repair of its own.
package proxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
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
	Prefix string
	// Upstream may have a user name and password. They are sent as Basic authorization, in place of the client's.
	Upstream *url.URL
	// Choose, if not nil, sets the Upstream in a request's own copy of the route, and may lengthen its Prefix.
	// If it fails, the request is not forwarded, and the client is told the error.
	Choose func(*http.Request, *Route) error
	// Target states the provider, API or model where the upstream's URL does not show them.
	Target provider.Target
	Handling

	forward http.Handler // set by New
}

// ErrNotHTTP is the error that [ParseURL] wraps.
var ErrNotHTTP = errors.New("must be an http or https URL")

// ParseURL parses an HTTP URL. Its error names the source, but never quotes the URL, which may hold an API key.
func ParseURL(source, text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s %w", source, ErrNotHTTP)
	}
	return u, nil
}

// Handling says what a [Route] does with its requests.
type Handling struct {
	Options []provider.Option
	// MaxBytes limits the size of a request whose path is recognized as that of an LLM API.
	MaxBytes int64
	// HeaderTimeout is how long an upstream may take to start its answer, and BodyTimeout
	// how long a client may pause within its body.
	HeaderTimeout, BodyTimeout time.Duration
	// NoWebSocket refuses every upgrade on the Responses API, whose frames cannot be repaired. Without
	// it, only those of clients that fall back to HTTP are refused.
	NoWebSocket bool
	// SaveRefused is a folder for refused requests, or empty.
	SaveRefused string
}

// A Proxy is an [http.Handler].
type Proxy struct {
	logger        *slog.Logger
	metrics       *metrics
	routes        []Route
	warnOfUpgrade sync.Once
	inFlight      atomic.Int64
}

// New returns a proxy. A request takes the matching route with the longest prefix, or the first listed in a tie.
// The caFiles are PEM files of root certificates to trust in addition to the system's.
func New(routes []Route, logger *slog.Logger, caFiles ...string) *Proxy {
	p := &Proxy{logger: slog.New(withIDs{logger.Handler()}), metrics: newMetrics()}

	base, _ := http.DefaultTransport.(*http.Transport)
	base = base.Clone()
	base.MaxIdleConnsPerHost = base.MaxIdleConns
	base.DisableCompression = true // the client's Accept-Encoding and the upstream's encoding pass unchanged
	if len(caFiles) > 0 {
		base.TLSClientConfig = &tls.Config{RootCAs: rootCAs(caFiles, p.logger)}
	}

	log := provider.LogTo(p.logger)
	common := []provider.Option{
		provider.OnReport(log), provider.OnRefusal(log), provider.OnRecovered(log),
		provider.OnReport(p.observe), provider.OnRefusal(p.observe), provider.OnRecovered(p.metrics.countRecovery),
		provider.DetectByShape(),
	}
	archives := make(map[string]*archive) // routes with the same folder share an archive, which numbers the files
	for _, route := range routes {
		opts := append(slices.Concat(route.Options, common), provider.WithTarget(route.Target))
		if route.SaveRefused != "" {
			folder := filepath.Clean(route.SaveRefused)
			if archives[folder] == nil {
				archives[folder] = &archive{folder: folder, logger: p.logger}
			}
			opts = append(opts, provider.OnRefusedBody(archives[folder].save))
		}
		upstream := base.Clone()
		upstream.ResponseHeaderTimeout = route.HeaderTimeout
		route.forward = &httputil.ReverseProxy{
			Rewrite:        address,
			Transport:      provider.NewTransport(timed{upstream}, opts...),
			FlushInterval:  -1,
			ModifyResponse: p.finish,
			ErrorLog:       slog.NewLogLogger(p.logger.Handler(), slog.LevelWarn),
			ErrorHandler:   p.answerFailure,
		}
		p.routes = append(p.routes, route)
	}
	slices.SortStableFunc(p.routes, func(a, b Route) int { return len(b.Prefix) - len(a.Prefix) })
	return p
}

// rootCAs returns the system's root certificates and those in the files. As in Node, a file that
// cannot be used causes only a warning.
func rootCAs(paths []string, logger *slog.Logger) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, path := range paths {
		if pem, err := os.ReadFile(path); err != nil || !pool.AppendCertsFromPEM(pem) {
			logger.Warn("no certificate can be read from this file", "path", path)
		}
	}
	return pool
}

func (r *Route) matches(req *http.Request) bool {
	rest, ok := strings.CutPrefix(req.URL.EscapedPath(), r.Prefix)
	return ok && (rest == "" || rest[0] == '/' || r.Prefix == "")
}

// fallsBack reports whether a client is known to use HTTP if its WebSocket is refused, as Codex and pi are.
func fallsBack(r *http.Request) bool {
	client := strings.ToLower(r.Header.Get("Originator"))
	return client == "pi" || strings.HasPrefix(client, "codex")
}

// urlFor maps the URL that a client asked for to the URL on the upstream.
func (r *Route) urlFor(in *url.URL) *url.URL {
	rest := *in
	rest.Path, rest.RawPath = strings.TrimPrefix(in.Path, r.Prefix), strings.TrimPrefix(in.RawPath, r.Prefix)
	isWhole := rest.Path == ""
	rewritten := httputil.ProxyRequest{Out: &http.Request{URL: &rest}}
	rewritten.SetURL(r.Upstream)
	if isWhole { // the path was just the prefix, so the slash that SetURL appended is unwanted
		rest.Path, rest.RawPath = r.Upstream.Path, r.Upstream.RawPath
	}
	return &rest
}

// ServeHTTP forwards a request along its route. The size limit applies only to paths that are recognized
// as those of an LLM API, so embeddings and uploads of any size pass, even if the route states an API.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.inFlight.Add(1)
	defer p.inFlight.Add(-1)
	i := slices.IndexFunc(p.routes, func(route Route) bool { return route.matches(r) })
	if i < 0 {
		answer(w, http.StatusNotFound, "no route has this path (see --route and --upstream)")
		return
	}
	route, state := p.routes[i], newExchange(r, p.routes[i].Prefix)
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, state))
	if route.Choose != nil {
		if err := route.Choose(r, &route); err != nil {
			p.logger.WarnContext(r.Context(), "a request was not forwarded", "reason", err)
			answer(w, http.StatusMisdirectedRequest, "the request was not forwarded: "+err.Error())
			return
		}
	}
	state.upstream, state.user = route.urlFor(r.URL), route.Upstream.User
	target, known := provider.Detect(state.upstream)
	isResponses := target.API == provider.Responses || target.API == provider.CodexResponses
	if isResponses && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		if route.NoWebSocket || fallsBack(r) {
			answer(w, http.StatusUpgradeRequired, "WebSocket is off, since its frames cannot be repaired: use HTTP")
			return
		}
		const warning = "WebSocket connections pass unrepaired; --no-websocket makes clients fall back to HTTP"
		p.warnOfUpgrade.Do(func() { p.logger.WarnContext(r.Context(), warning) })
	}
	if r.ContentLength != 0 {
		control := http.NewResponseController(w)
		r.Body = &watchedBody{ReadCloser: r.Body, control: control, timeout: route.BodyTimeout, exchange: state}
	}
	if known {
		r.Body = http.MaxBytesReader(w, r.Body, route.MaxBytes)
		if r.ContentLength > route.MaxBytes {
			p.answerFailure(w, r, &http.MaxBytesError{Limit: route.MaxBytes})
			return
		}
	}
	route.forward.ServeHTTP(w, r)
}
