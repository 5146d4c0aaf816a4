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

const (
	// requestHeaderTimeout is how long a client may take to send its header.
	requestHeaderTimeout = 10 * time.Second
	idleTimeout          = 2 * time.Minute
)

// ErrCut says that [Serve] has cut off requests that outlasted the grace period.
var ErrCut = errors.New("requests were cut off")

// Serve serves HTTP until ctx ends, and then waits up to grace for the requests in flight. An upgraded
// connection, such as a WebSocket, is in flight for as long as it is open.
func Serve(ctx context.Context, l net.Listener, handler http.Handler, logger *slog.Logger, grace time.Duration) error {
	// http.Server does not track upgraded connections, so only cancelling this context closes them.
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	counted := &countingHandler{next: handler}
	server := &http.Server{
		Handler: counted, ReadHeaderTimeout: requestHeaderTimeout, IdleTimeout: idleTimeout,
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
	if left := counted.wait(waiting); left > 0 {
		logger.Error("requests were still in flight; cutting them off", "requests", left)
		return ErrCut
	}
	return nil
}

// A countingHandler knows how many requests are in flight.
type countingHandler struct {
	next     http.Handler
	inFlight atomic.Int64
}

func (h *countingHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.inFlight.Add(1)
	defer h.inFlight.Add(-1)
	h.next.ServeHTTP(w, r)
}

// wait returns 0 once no request is in flight, or their number when the context ends.
func (h *countingHandler) wait(ctx context.Context) int64 {
	const poll = 20 * time.Millisecond
	for h.inFlight.Load() > 0 && ctx.Err() == nil {
		time.Sleep(poll)
	}
	return h.inFlight.Load()
}
