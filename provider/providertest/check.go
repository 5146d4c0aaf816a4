package providertest

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Refusal is one reason for which a provider refuses a request.
type Refusal struct {
	// Constraint names what is broken, such as "anthropic/unanswered-call".
	Constraint string
	// Status is the HTTP status of the response.
	Status int
	// Message is the error text, with the provider's own wording where it is known.
	Message string
}

func (r *Refusal) Error() string { return r.Constraint + ": " + r.Message }

// Check returns nil if the provider behind rawURL would accept body, and otherwise
// a [*Refusal] for each fault, joined as by [errors.Join]. It opens no connection.
//
// The path of the URL picks the API. The host and the model add the demands of a
// particular provider, and a loopback host is as strict as the company that made the API.
// Faults that providers refuse only sometimes are accepted, except for Mistral's call ids.
func Check(rawURL string, body []byte) error {
	u, err := url.Parse(rawURL)
	if err != nil {
		return fmt.Errorf("providertest: %w", err)
	}
	return errors.Join(examine(u, body, nil).refusals...)
}

// A review is one request and the faults found in it.
type review struct {
	api
	url      *url.URL
	path     string
	model    string
	body     object
	stale    []string // see [Server.MarkStale]
	refusals []error  // each is a *Refusal
	inStream bool     // if the request streams, send the refusal inside the stream
}

var modelInPath = re(`/models?/(.+)[:/][A-Za-z-]+$`)

func examine(u *url.URL, body []byte, stale []string) *review {
	r := &review{url: u, path: strings.TrimRight(u.Path, "/"), stale: stale}
	found := slices.IndexFunc(apis, func(a api) bool { return a.paths.MatchString(r.path) })
	if found < 0 {
		r.refuseWith(http.StatusNotFound, "any/unknown-path", "providertest has no API at %s", u.Path)
		return r
	}
	r.api = apis[found]
	r.body = decodeObject(body)
	if r.body == nil {
		r.refuse("any/invalid-json", "The request body is not a valid JSON object")
		return r
	}
	r.model = r.body.text("model")
	if match := modelInPath.FindStringSubmatch(r.path); match != nil {
		r.model = match[1]
	}
	if hasLoneSurrogate(body) {
		r.refuse("any/lone-surrogate", "The request body is not valid JSON: no low surrogate in string")
	}
	r.check(r)
	return r
}

func (r *review) refuse(constraint, format string, args ...any) {
	r.refuseWith(http.StatusBadRequest, constraint, format, args...)
}

func (r *review) refuseWith(status int, constraint, format string, args ...any) {
	r.refusals = append(r.refusals, &Refusal{constraint, status, fmt.Sprintf(format, args...)})
}

// refuseEach refuses once for each of the ids, which format takes after args.
func (r *review) refuseEach(ids []string, constraint, format string, args ...any) {
	for _, id := range ids {
		r.refuse(constraint, format, append(args, id)...)
	}
}

// hostedBy reports whether the host is one of the domains, or a subdomain of one.
func (r *review) hostedBy(domains ...string) bool {
	host := "." + strings.ToLower(r.url.Hostname())
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}

func (r *review) onLoopback() bool {
	addr, err := netip.ParseAddr(r.url.Hostname())
	return err == nil && addr.IsLoopback() || r.hostedBy("localhost")
}

func (r *review) modelIs(families ...string) bool {
	model := strings.ToLower(r.model)
	return slices.ContainsFunc(families, func(family string) bool { return strings.Contains(model, family) })
}

var (
	claudeModel = re(`claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?:\D|$))?`)
	geminiModel = re(`gemini-(\d)(?:\.(\d))?`)
)

// version returns the model's major version times ten plus its minor one: 46 is 4.6.
// It is zero for a model of another family.
func (r *review) version(family *regexp.Regexp) int {
	match := family.FindStringSubmatch(r.model)
	major, _ := strconv.Atoi(at(match, 1))
	minor, _ := strconv.Atoi(at(match, 2))
	return major*10 + minor
}

// The refusals of a value that was given to [Server.MarkStale].
var (
	staleClaudeSignature = Refusal{"stale/signature", 400, "Invalid `signature` in `thinking` block"}
	staleGeminiSignature = Refusal{"stale/signature", 400, "Corrupted thought signature."}
	staleRedaction       = Refusal{"stale/redacted-thinking", 400, "Invalid `data` in `redacted_thinking` block"}
	staleEncryption      = Refusal{"stale/encrypted-content", 400, "The encrypted content could not be verified."}
)

func (r *review) refuseIfStale(value string, refusal Refusal) {
	if value != "" && slices.Contains(r.stale, value) {
		r.refusals = append(r.refusals, &refusal)
	}
}

// plainName is what most providers allow in the id and the name of a call.
var plainName = re(`^[a-zA-Z0-9_-]+$`)
