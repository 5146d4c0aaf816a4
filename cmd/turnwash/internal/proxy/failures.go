package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

// answerFailure answers a request that got no response from its upstream.
func (p *Proxy) answerFailure(w http.ResponseWriter, r *http.Request, err error) {
	p.metrics.add(Requests, exchangeOf(r.Context()), "failed", 1)
	var tooLarge *http.MaxBytesError
	var timeout net.Error
	switch ctx := r.Context(); {
	case errors.As(err, &tooLarge):
		message := fmt.Sprintf("the request is larger than the limit of %d bytes (see --max-bytes)", tooLarge.Limit)
		answer(w, http.StatusRequestEntityTooLarge, message)
	case errors.Is(err, errStalled):
		w.Header().Set("Connection", "close")
		answer(w, http.StatusRequestTimeout, "the body stopped coming (see --body-timeout)")
	case errors.Is(err, context.Canceled): // the client has left
	case errors.Is(err, provider.ErrBusy):
		p.logger.WarnContext(ctx, "no memory came free for a request; see --max-memory")
		w.Header().Set("Retry-After", "10")
		answer(w, http.StatusServiceUnavailable, "the memory budget is spent (see --max-memory)")
	case errors.Is(err, provider.ErrNotSent):
		answer(w, http.StatusBadRequest, err.Error())
	case errors.As(err, &timeout) && timeout.Timeout():
		p.logger.WarnContext(ctx, "upstream timed out", "error", err)
		answer(w, http.StatusGatewayTimeout, "the upstream did not answer in time")
	default:
		p.logger.WarnContext(ctx, "upstream failed", "error", err)
		answer(w, http.StatusBadGateway, "the upstream could not be reached")
	}
}

// answer writes an error in a shape that the SDKs of all the APIs can show.
func answer(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	text := string(chain.Quote("turnwash proxy: " + message))
	fmt.Fprintf(w, `{"type":"error","message":%s,"error":{"type":"proxy_error","message":%[1]s}}`+"\n", text)
}
