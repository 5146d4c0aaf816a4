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

// A Scope identifies the requests that may share a lesson. They have the same upstream, format, model,
// tenant and credential, and the same values in the headers that change a provider's limits.
type Scope struct {
	Host, API, Model string
	// seed is a hash of all those, and every fingerprint starts from it. It is never stored. So someone who
	// reads the file of lessons, but lacks the credential, cannot test guesses about a conversation against
	// it.
	seed uint64
}

// scopeHeaders are parts of the names of the headers that carry credentials or change limits.
var scopeHeaders = strings.Fields("auth key token secret account organization project workspace beta")

// ScopeOf returns the scope of a request.
func ScopeOf(req *http.Request, api, model, tenant string) Scope {
	s := Scope{Host: req.URL.Host, API: catalog.FormatOf(api).Name(), Model: model}
	// The path's last segment is left out, so that :generateContent and :streamGenerateContent share
	// lessons.
	path := req.URL.Path[:max(strings.LastIndexAny(req.URL.Path, "/:"), 0)]
	user, key := req.URL.User.String(), req.URL.Query().Get("key")
	text := fmt.Appendf(nil, "%q", []string{s.Host, path, s.API, s.Model, tenant, user, key})
	for _, header := range slices.Sorted(maps.Keys(req.Header)) {
		name, value := strings.ToLower(header), strings.Join(req.Header[header], ",")
		if strings.HasPrefix(value, "AWS4-") { // keep the access key's id; the rest changes with each request
			value, _, _ = strings.Cut(value, "/")
		}
		inName := func(part string) bool { return strings.Contains(name, part) }
		if !inName("idempotency") && slices.ContainsFunc(scopeHeaders, inName) {
			text = fmt.Appendf(text, "%q%q", name, value)
		}
	}
	sum := sha256.Sum256(text)
	s.seed = binary.BigEndian.Uint64(sum[:])
	return s
}
