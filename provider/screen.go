package provider

import (
	"errors"
	"net/http"
	"strings"

	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// screens reports whether a request that will not be repaired must still be read, because
// the transport fails closed and the body may be JSON with a history in it.
func (c *config) screens(req *http.Request) bool {
	if !c.failClosed || req.Body == nil || req.Body == http.NoBody {
		return false
	}
	mediaType := strings.ToLower(req.Header.Get("Content-Type"))
	switch kind, _, _ := strings.Cut(mediaType, "/"); kind {
	case "multipart", "audio", "video", "image":
		return false
	case "", "text":
		return true
	}
	// Another body of unknown length may be a two-way stream, such as gRPC. Reading it all would hang.
	return req.ContentLength > 0 || strings.Contains(mediaType, "json")
}

// screen returns the reason to report for a request that is not repaired. That is usually cause. But if the
// transport fails closed, cause would let the request pass, and body (which may be only the start) holds a
// history, then screen returns an error that keeps the request from being sent.
func (c *config) screen(body []byte, target Target, cause error) error {
	if c.failClosed && isUnrelated(target, cause) && catalog.ContainsHistory(body) {
		return &TargetError{Cause: "the body holds a history that cannot be rewritten at this path, or with this method"}
	}
	return cause
}

// isUnrelated reports whether a request that is not repaired shows no sign of being an LLM request at all.
func isUnrelated(target Target, cause error) bool {
	return errors.Is(cause, ErrUnrecognized) || target.API == "" && !errors.As(cause, new(*TargetError))
}
