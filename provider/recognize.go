package provider

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// recognize returns the target of a request, or an error that says why its body need not be read. If the
// path is not known, the target is provisional, and byShape decides once the body has been read.
func (c *config) recognize(req *http.Request) (_ Target, isKnownPath bool, _ error) {
	if req.Method != http.MethodPost || req.URL == nil || req.Body == nil || req.Body == http.NoBody {
		return Target{}, false, ErrUnrecognized
	}
	detected, known := Detect(req.URL)
	target := c.target.or(detected)
	if known && target.API.format() != detected.API.format() {
		target.API = detected.API // a stated API applies only where the path does not show one
	}
	switch {
	case !known && !c.mayHoldHistory(req):
		return target, known, ErrUnrecognized
	case req.ContentLength > int64(c.maxBytes):
		return target, known, &codec.LimitError{Limit: c.maxBytes}
	}
	return target, known, nil
}

// mayHoldHistory reports whether a request to an unknown path is worth reading.
func (c *config) mayHoldHistory(req *http.Request) bool {
	switch kind, _, _ := strings.Cut(req.Header.Get("Content-Type"), "/"); {
	case c.target.API == "" && !c.byShape, kind == "multipart", catalog.NoHistory.MatchString(req.URL.Path):
		return false
	case c.target.API != "":
		return true
	case kind == "audio", kind == "video", kind == "image":
		return false
	default:
		// Another body of unknown length may be a two-way stream, such as gRPC. Reading it all would hang.
		isWhole := req.ContentLength > 0 || strings.HasPrefix(req.Header.Get("Content-Type"), "application/json")
		return isWhole && !catalog.StoresHistory.MatchString(req.URL.Path)
	}
}

// byShape returns the target of a body that was posted to an unknown path.
func byShape(body []byte, t Target) (Target, error) {
	fitting, marked, isObject := catalog.Histories(body)
	switch {
	case t.API.Known() && fitting != nil && !slices.Contains(fitting, t.API.format()):
		return t, &TargetError{Cause: "the history is not in the format of the stated API, " + string(t.API)}
	case t.API != "" && (!isObject || fitting != nil || t.API.canParse(body)):
		return t, nil
	case fitting == nil:
		return t, ErrUnrecognized
	case len(marked) != 1:
		return t, &TargetError{Cause: ambiguousFormat + "; state its API"}
	}
	t.API = API(marked[0].Name())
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
