package proxy

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// ErrCut says that [Serve] has cut off requests that outlasted the grace period.
var ErrCut = errors.New("requests were cut off")

// Serve serves HTTP until ctx ends, and then waits up to grace for the requests in flight. An upgraded
// connection, such as a WebSocket, is in flight for as long as it is open.
func Serve(ctx context.Context, l net.Listener, handler http.Handler, logger *slog.Logger, grace time.Duration) error {
	// http.Server does not track upgraded connections, so only cancelling this context closes them.
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	var inFlight atomic.Int64
	counted := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inFlight.Add(1)
		defer inFlight.Add(-1)
		handler.ServeHTTP(w, r)
	})
	server := &http.Server{
		Handler: counted, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return requests },
		ErrorLog:    slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	waiting, cancel := context.WithTimeout(requests, grace)
	defer cancel()
	// Shutdown also times out on a connection that has sent no request, so the count decides, and not its error.
	_ = server.Shutdown(waiting)
	for inFlight.Load() > 0 && waiting.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	if left := inFlight.Load(); left > 0 {
		logger.Error("requests were still in flight; cutting them off", "requests", left)
		return ErrCut
	}
	return nil
}
