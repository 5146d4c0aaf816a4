package provider

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// mayRepair reports whether the request is of a sort that the rules can be applied to, by all but its body.
func (x *exchange) mayRepair() bool {
	switch path := x.req.URL.Path; {
	case x.req.Method != http.MethodPost || !x.hasBody():
		return false
	case x.isKnownPath:
		return true
	case !x.byShape && x.target.API == "", x.mediaKind() == "multipart", catalog.NoHistory.MatchString(path):
		return false
	default:
		return x.target.API != "" || x.mayBeJSON() && !catalog.StoresHistory.MatchString(path)
	}
}

// isWorthReading reports whether the body is needed, to repair it or to see that it holds no conversation.
func (x *exchange) isWorthReading() bool {
	if x.mayRepair() && x.req.ContentLength <= int64(x.maxBytes) {
		return true
	}
	return x.guarded && x.hasBody() && (x.mayBeJSON() || x.mediaKind() == "multipart")
}

func (x *exchange) hasBody() bool { return x.req.Body != nil && x.req.Body != http.NoBody }

func (x *exchange) mediaKind() string {
	kind, _, _ := strings.Cut(x.req.Header.Get("Content-Type"), "/")
	return strings.ToLower(kind)
}

func (x *exchange) mayBeJSON() bool {
	switch x.mediaKind() {
	case "audio", "video", "image":
		return false
	}
	// Another body of unknown length may be a two-way stream, such as gRPC. Reading it all would hang.
	mediaType := strings.ToLower(x.req.Header.Get("Content-Type"))
	mayBeText := x.guarded && (mediaType == "" || x.mediaKind() == "text" || mediaType == "application/octet-stream")
	return x.req.ContentLength > 0 || strings.Contains(mediaType, "json") || mayBeText
}

// recognize completes x.target, or says why the rules cannot be applied to the request. Only
// [ErrUnrecognized] means that it shows no sign of a conversation.
func (x *exchange) recognize() (skipped error) {
	body, unread := x.body.Plain(), x.body.Err
	if x.req.ContentLength > int64(x.maxBytes) {
		unread = &codec.LimitError{Limit: x.maxBytes}
	}
	switch {
	case !x.mayRepair(), unread != nil && x.target.API == "":
		skipped = ErrUnrecognized
	case unread != nil:
		skipped = unread
	case !x.isKnownPath:
		x.target, skipped = byShape(body, x.target)
	case x.guarded && !isBatch(x.req.URL) && catalog.IsUnrelated(body): // other services have a path /messages too
		skipped = ErrUnrecognized
	}
	switch {
	case !x.guarded || !errors.Is(skipped, ErrUnrecognized):
	case x.isKnownPath && strings.EqualFold(x.req.Header.Get("Upgrade"), "websocket"):
		return &TargetError{Cause: "the rules cannot be applied to messages on a WebSocket; use HTTP"}
	case errors.Is(unread, ErrEncoded):
		return unread
	case catalog.ContainsHistory(x.req.Header.Get("Content-Type"), body):
		return errOutOfReach
	}
	return skipped
}

var errOutOfReach = &TargetError{Cause: "the body holds a conversation, but in a place that the rules do not reach"}

// byShape returns the target of a body that was posted to an unknown path.
func byShape(body []byte, t Target) (Target, error) {
	fitting, only, isObject := catalog.Histories(body)
	switch {
	case t.API.Known() && fitting != nil && !slices.Contains(fitting, t.API.format()):
		return t, &TargetError{Cause: "the history is not in the format of the stated API, " + string(t.API)}
	case t.API != "" && (!isObject || fitting != nil || t.API.canParse(body)):
		return t, nil
	case fitting == nil:
		return t, ErrUnrecognized
	case only == nil:
		return t, &TargetError{Cause: ambiguousFormat + "; state its API"}
	}
	t.API = API(only.Name())
	return t, nil
}

// canParse reports whether a body is a request of the API. Some APIs allow one without a list of messages.
func (a API) canParse(body []byte) bool {
	request, err := a.parse(body)
	if err == nil {
		defer request.Release()
		_, _, err = request.Rewrite(context.Background(), nil, codec.Run{})
	}
	return err == nil
}
