package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// A server is one provider's endpoint, or one program that serves models.
type server struct {
	name    string
	aliases []string
	// hosts are domains, each including its subdomains. The form "glob.**.domain" also requires a label
	// before the domain that matches the glob. If several servers match a host, the longest domain wins.
	hosts []string
	// only, if set, limits the hosts to requests in these formats. For those, this server wins a tie.
	only formats
	// port is the server's default port, by which it is recognized on a local address.
	port string
	// upstreamSegment is set for a gateway whose paths name the upstream, and is the index of that segment.
	// upstreamName is what such a segment says for this server.
	upstreamSegment int
	upstreamName    string

	api       string            // its usual API, if that is not Chat Completions
	offers    formats           // all the formats that it takes, if those are known
	impliedBy []string          // the API names that imply this server
	family    string            // set if all its models are of one family
	makes     lazyregexp.Regexp // the model ids that imply this server when no provider is given
	makesAPI  string            // the usual API for those models, if it differs from api
	gateway   bool              // it forwards requests to the models' makers
	templates certainty         // how certain it is that it applies the model's own chat template
	needs     []need
}

type certainty uint8

const (
	likely certainty = iota + 1
	surely
)

// localProvider is the name for a server on a local address whose port is not a known one.
const localProvider = "local"

// unknownServer stands for a provider that the catalog lacks.
var unknownServer = new(server)

// firstServer returns the first server that matches, or unknownServer.
func firstServer(matches func(*server) bool) *server {
	if i := slices.IndexFunc(servers, matches); i >= 0 {
		return servers[i]
	}
	return unknownServer
}

func serverNamed(name string) *server {
	name = strings.ToLower(strings.TrimSpace(name))
	return firstServer(func(s *server) bool { return s.name == name || slices.Contains(s.aliases, name) })
}

// serversOf returns the server with the provider's name, and any other that the API name implies.
func serversOf(provider, api string) (onServers []*server) {
	named := serverNamed(provider)
	for _, s := range servers {
		if s == named || slices.Contains(s.impliedBy, api) {
			onServers = append(onServers, s)
		}
	}
	return onServers
}

// CanonicalProvider returns a provider's main name, given any of its aliases.
func CanonicalProvider(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return cmp.Or(serverNamed(name).name, name)
}

// UsualAPI returns api, or if that is empty the provider's usual API, or "" for an unknown provider.
func UsualAPI(provider, api string) string {
	if api != "" {
		return api
	}
	if s := serverNamed(provider); s != unknownServer {
		return cmp.Or(s.api, chatAPI)
	}
	return ""
}

// MayOffer is false if the provider is known not to take requests in the format.
func MayOffer(provider string, f *Format) bool {
	s := serverNamed(provider)
	return s.offers == 0 || s.offers&f.bit != 0
}

// Maker guesses the provider and API from a model's id alone. Both are empty for an unknown model.
func Maker(model string) (provider, api string) {
	model = strings.ToLower(model)
	for _, s := range servers {
		if s.makes != "" && s.makes.MatchString(model) {
			return s.name, cmp.Or(s.makesAPI, s.api, chatAPI)
		}
	}
	return "", ""
}

// providerOnPort returns the provider that usually listens on a local port.
func providerOnPort(port string) string {
	return cmp.Or(firstServer(func(s *server) bool { return port != "" && s.port == port }).name, localProvider)
}

// providerAt returns the provider at a lower-case host and a path, or "". f is the path's format, or nil.
func providerAt(host, urlPath string, f *Format) string {
	best, bestScore := unknownServer, 0
	for _, s := range servers {
		if s.only != 0 && (f == nil || s.only&f.bit == 0) {
			continue
		}
		for _, pattern := range s.hosts {
			if score := hostScore(pattern, host); score > bestScore || score > 0 && score == bestScore && s.only != 0 {
				best, bestScore = s, score
			}
		}
	}
	return cmp.Or(best.upstreamOf(urlPath), best.name)
}

// hostScore returns the length of the pattern's domain if the pattern matches host, and else zero.
func hostScore(pattern, host string) int {
	glob, domain, hasGlob := strings.Cut(pattern, ".**.")
	if !hasGlob {
		domain = pattern
	}
	above, isUnder := strings.CutSuffix(host, domain)
	switch {
	case !isUnder || above != "" && !strings.HasSuffix(above, "."):
		return 0
	case !hasGlob:
		return len(domain)
	}
	for label := range strings.SplitSeq(above, ".") {
		if matches, _ := path.Match(glob, label); matches {
			return len(domain)
		}
	}
	return 0
}

// upstreamOf returns the server that a gateway's path names as the upstream, or "".
func (s *server) upstreamOf(urlPath string) string {
	if s.upstreamSegment == 0 {
		return ""
	}
	segments := strings.Split(urlPath, "/")
	return firstServer(func(upstream *server) bool {
		name := upstream.upstreamName
		return name != "" && len(segments) > s.upstreamSegment+1 && segments[s.upstreamSegment] == name
	}).name
}

// ServerNames returns the name and aliases of every server.
func ServerNames() (names []string) {
	for _, s := range servers {
		names = append(append(names, s.name), s.aliases...)
	}
	return names
}
