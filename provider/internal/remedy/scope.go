package remedy

import (
	"hash/maphash"
	"net/http"
	"regexp"
	"strings"
)

// ScopeOf returns the scope of a request for a model. It is a keyed digest, from which
// no credential can be recovered.
func ScopeOf(req *http.Request, model string) Scope {
	// The last step of a path only says how to answer, such as by a stream.
	path := req.URL.Path[:max(strings.LastIndexAny(req.URL.Path, "/:"), 0)]
	sum := maphash.Comparable(seed, [...]string{req.URL.Host, path, model, req.URL.User.String(), req.URL.Query().Get("key")})
	for name, values := range req.Header {
		if identifying.MatchString(name) && !strings.EqualFold(name, "Idempotency-Key") {
			sum += maphash.Comparable(seed, [...]string{strings.ToLower(name), withoutSignature(strings.Join(values, ","))})
		}
	}
	return Scope(sum)
}

var identifying = regexp.MustCompile(`(?i)auth|key|token|secret|account|organization|project|workspace`)

// withoutSignature keeps only the key's id of a signature for AWS, which is new on each request.
func withoutSignature(value string) string {
	if strings.HasPrefix(value, "AWS4-") {
		value, _, _ = strings.Cut(value, "/")
	}
	return value
}
