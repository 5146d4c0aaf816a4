package proxy

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	// requestHeaderTimeout is how long a client may take to send its header.
	requestHeaderTimeout = 10 * time.Second
	idleTimeout          = 2 * time.Minute
)

// Serve returns once the context has ended and the requests in flight are done, or have
// had the time of grace.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger, grace time.Duration) error {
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
	waiting, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(waiting) != nil {
		logger.Warn("requests were still in flight; cutting them off")
		return server.Close()
	}
	return nil
}
