package recovery

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// A Scope is the requests that may share a lesson: those to one upstream, in one format,
// for one model and tenant, with one credential and the same headers for limits.
type Scope struct {
	Host, API, Model string
	// seed starts every fingerprint. It is never stored, so without the credential nobody
	// can test a guess at a conversation against the lessons.
	seed uint64
}

// scopeHeaders are parts of the names of the headers that carry credentials or change limits.
var scopeHeaders = strings.Fields("auth key token secret account organization project workspace beta")

// ScopeOf returns the scope of a request.
func ScopeOf(req *http.Request, api, model, tenant string) Scope {
	s := Scope{Host: req.URL.Host, API: catalog.FormatOf(api).Name(), Model: model}
	// The last step of a path only says how to answer, such as by a stream.
	path := req.URL.Path[:max(strings.LastIndexAny(req.URL.Path, "/:"), 0)]
	text := fmt.Appendf(nil, "%q", []string{s.Host, path, s.API, s.Model, tenant, req.URL.User.String(), req.URL.Query().Get("key")})
	for _, header := range slices.Sorted(maps.Keys(req.Header)) {
		name, value := strings.ToLower(header), strings.Join(req.Header[header], ",")
		if strings.HasPrefix(value, "AWS4-") { // all but the key's id is new on each request
			value, _, _ = strings.Cut(value, "/")
		}
		if !strings.Contains(name, "idempotency") && slices.ContainsFunc(scopeHeaders, func(part string) bool { return strings.Contains(name, part) }) {
			text = fmt.Appendf(text, "%q%q", name, value)
		}
	}
	sum := sha256.Sum256(text)
	s.seed = binary.BigEndian.Uint64(sum[:])
	return s
}
