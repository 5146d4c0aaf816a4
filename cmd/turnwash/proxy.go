package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/provider"
)

const (
	// requestHeaderTimeout is how long a client may take to send its header.
	requestHeaderTimeout = 10 * time.Second
	// defaultHeaderTimeout is long because a model that does not stream answers
	// only when it has finished.
	defaultHeaderTimeout = 10 * time.Minute
	idleTimeout          = 2 * time.Minute
	shutdownGrace        = 30 * time.Second
)

type proxyFlags struct {
	sanitizeFlags
	upstream, listen                  string
	recovery, fit, dryRun, failClosed bool
	headerTimeout                     time.Duration
}

func proxyCommand() *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy --upstream URL [flags]",
		Short: "Repair the requests of an agent in any language",
		Long: `Proxy forwards every request to one upstream, and repairs those to an LLM API on
the way. Point the agent's base URL at it. The request's path is appended to the
upstream's. It logs a line for each repaired request, and stops on SIGTERM once
the requests in flight are done.

The target is detected from the upstream URL. For a private gateway, state it.`,
		Example: `  turnwash proxy --upstream https://api.anthropic.com &
  ANTHROPIC_BASE_URL=http://127.0.0.1:8787 my-agent

  turnwash proxy --upstream https://llm.example.com --provider mistral --recover`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer catchSignals(cmd)()
			logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			handler, err := f.handler(logger)
			if err != nil {
				return err
			}
			listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", f.listen)
			if err != nil {
				return err
			}
			logger.Info("listening", "url", "http://"+listener.Addr().String())
			return serve(cmd.Context(), listener, handler, logger)
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("url").Usage = "the provider's own `URL` of a request, if the upstream is a gateway to it"
	flags.StringVar(&f.upstream, "upstream", "", "the base `URL` to forward to")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8787", "the `address` to listen on")
	flags.BoolVar(&f.recovery, "recover", false, "learn from a refusal of the history, and try again")
	flags.BoolVar(&f.fit, "fit", false, "answer a refusal for too many tokens by cutting the oldest parts")
	flags.BoolVar(&f.dryRun, "dry-run", false, "log what would change, and send the original")
	flags.BoolVar(&f.failClosed, "fail-closed", false, "answer 400 to a request that cannot be repaired, instead of sending it untouched")
	flags.DurationVar(&f.headerTimeout, "header-timeout", defaultHeaderTimeout, "how long the upstream may take to start its answer")
	return cmd
}

func (f *proxyFlags) handler(logger *slog.Logger) (http.Handler, error) {
	upstream, err := parseURL("--upstream", f.upstream)
	if err != nil {
		return nil, err
	}
	job, err := f.job()
	if err != nil {
		return nil, err
	}
	if job.target.API != "" && !job.target.API.Known() {
		return nil, fmt.Errorf("--api must be one of %s", apiNames)
	}
	opts := append([]provider.Option{provider.WithTarget(job.target), provider.OnReport(provider.LogTo(logger)), provider.OnRefusal(provider.LogTo(logger))}, job.opts...)
	if f.recovery {
		opts = append(opts, provider.WithRecovery())
	}
	if f.fit {
		opts = append(opts, provider.WithFit())
	}
	if f.dryRun {
		opts = append(opts, provider.DryRun())
	}
	if f.failClosed {
		opts = append(opts, provider.FailClosed())
	}
	base, _ := http.DefaultTransport.(*http.Transport)
	base = base.Clone()
	base.ResponseHeaderTimeout, base.MaxIdleConnsPerHost = f.headerTimeout, base.MaxIdleConns
	base.DisableCompression = true // what the client asked for goes through as it is
	return &proxy{upstream: upstream, maxBytes: int64(f.maxBytes), statedAPI: job.target.API != "", forward: &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(upstream) },
		Transport:     provider.NewTransport(base, opts...),
		FlushInterval: -1,
		ErrorLog:      slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { answerFailure(w, logger, err) },
	}}, nil
}

type proxy struct {
	upstream  *url.URL
	maxBytes  int64
	statedAPI bool
	forward   http.Handler
}

// ServeHTTP holds only the requests that would be repaired to the size limit, so
// that an upload of any size goes through.
func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, known := provider.Detect(p.upstream.JoinPath(r.URL.EscapedPath()))
	if known || p.statedAPI && r.Header.Get("Content-Type") == "application/json" {
		r.Body = http.MaxBytesReader(w, r.Body, p.maxBytes)
		if r.ContentLength > p.maxBytes {
			answerTooLarge(w, p.maxBytes)
			return
		}
	}
	p.forward.ServeHTTP(w, r)
}

func answerFailure(w http.ResponseWriter, logger *slog.Logger, err error) {
	var tooLarge *http.MaxBytesError
	var timeout net.Error
	switch {
	case errors.As(err, &tooLarge):
		answerTooLarge(w, tooLarge.Limit)
	case errors.Is(err, context.Canceled): // the client has left
	case errors.Is(err, provider.ErrNotSent):
		answer(w, http.StatusBadRequest, err.Error())
	case errors.As(err, &timeout) && timeout.Timeout():
		logger.Warn("upstream timed out", "error", err)
		answer(w, http.StatusGatewayTimeout, "the upstream did not answer in time")
	default:
		logger.Warn("upstream failed", "error", err)
		answer(w, http.StatusBadGateway, "the upstream could not be reached")
	}
}

func answerTooLarge(w http.ResponseWriter, limit int64) {
	answer(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than the limit of %d bytes (see --max-bytes)", limit))
}

// answer writes an error in a shape that the SDKs of all five APIs can show.
func answer(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	text := string(marshal("turnwash proxy: " + message))
	_, _ = io.WriteString(w, `{"type":"error","message":`+text+`,"error":{"type":"proxy_error","message":`+text+"}}\n")
}

// serve returns once the context has ended and the requests in flight are done.
func serve(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: requestHeaderTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	logger.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		logger.Warn("requests were still in flight; cutting them off")
		return server.Close()
	}
	return nil
}
