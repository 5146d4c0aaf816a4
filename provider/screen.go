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
	// Any other stream could wait for an answer before it ends, as gRPC does.
	return req.ContentLength > 0 || strings.Contains(mediaType, "json")
}

// screen returns why a request is not repaired, given what could be read of its body. In
// place of a cause that would let it pass, it names the history that must not.
func (c *config) screen(body []byte, target Target, cause error) error {
	if c.failClosed && isForeign(target, cause) && catalog.ContainsHistory(body) {
		return &TargetError{Cause: "the body holds a history that cannot be rewritten at this path, or with this method"}
	}
	return cause
}

// isForeign reports whether nothing says that a request which is not repaired has a history.
func isForeign(target Target, cause error) bool {
	return errors.Is(cause, ErrUnrecognized) || target.API == "" && !errors.As(cause, new(*TargetError))
}
