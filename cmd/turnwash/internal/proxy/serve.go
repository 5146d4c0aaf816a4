package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// DefaultListen also stands for an empty address, which to package net would mean every interface.
const DefaultListen = "127.0.0.1:8787"

// ErrCut says that requests outlasted the shutdown, and were cut off. The proxy has logged how many.
var ErrCut = errors.New("requests were cut off")

// A Server says where a proxy listens, and how it shuts down.
type Server struct {
	// Admin is the address of /healthz, /readyz and /metrics, or empty.
	Listen, Admin string
	// At a shutdown, new requests are still served for Delay. Those in flight then get Drain to finish.
	Delay, Drain time.Duration
	// Warnings are logged after the "listening" line, which must be the first.
	Warnings []string
}

// ListenAndServe serves the proxy until ctx ends. The admin listener closes last, so that /healthz
// answers until the end.
func (p *Proxy) ListenAndServe(ctx context.Context, s Server) error {
	listener, err := net.Listen("tcp", cmp.Or(s.Listen, DefaultListen))
	if err != nil {
		return err
	}
	defer listener.Close()
	line := slog.NewRecord(time.Now(), slog.LevelInfo, "listening", 0)
	line.Add("url", "http://"+listener.Addr().String())
	if s.Admin != "" {
		admin, err := net.Listen("tcp", s.Admin)
		if err != nil {
			return fmt.Errorf("--admin: %w", err)
		}
		server := p.httpServer(p.admin(ctx))
		defer server.Close()
		go func() { _ = server.Serve(admin) }() // if it fails, so do the probes
		line.Add("admin", "http://"+admin.Addr().String())
	}
	// Scripts wait for this line, so it goes straight to the handler, which ignores the level.
	_ = p.logger.Handler().Handle(ctx, line)
	for _, warning := range s.Warnings {
		p.logger.Warn(warning)
	}
	return p.Serve(ctx, listener, s)
}

// admin answers the probes. Once ctx has ended /readyz fails, so that a load balancer stops sending requests.
func (p *Proxy) admin(ctx context.Context) http.Handler {
	ok := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", ok)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil {
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
			return
		}
		ok(w, r)
	})
	mux.Handle("GET /metrics", promhttp.HandlerFor(p.metrics.registry, promhttp.HandlerOpts{}))
	return mux
}

func (p *Proxy) httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(p.logger.Handler(), slog.LevelWarn),
	}
}

// Serve is like ListenAndServe with a listener that is open, and takes only the durations from s. An
// upgraded connection, such as a WebSocket, is in flight for as long as it is open.
func (p *Proxy) Serve(ctx context.Context, l net.Listener, s Server) error {
	// http.Server does not track upgraded connections, so only cancelling this context closes them.
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	server := p.httpServer(p)
	server.BaseContext = func(net.Listener) context.Context { return requests }
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	p.logger.Info("shutting down")
	time.Sleep(s.Delay)
	waiting, cancel := context.WithTimeout(requests, s.Drain)
	defer cancel()
	// Shutdown also times out on a connection that has sent no request, so the count decides, and not its error.
	_ = server.Shutdown(waiting)
	for p.inFlight.Load() > 0 && waiting.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	if left := p.inFlight.Load(); left > 0 {
		p.logger.Error("requests were still in flight; cutting them off", "requests", left)
		return ErrCut
	}
	return nil
}
