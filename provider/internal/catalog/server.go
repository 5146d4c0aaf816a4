package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/provider/internal/lazyregexp"
)

// A server is one provider's endpoint, or one program that serves models.
type server struct {
	name    string
	aliases []string
	// hosts are domains, each with all below it. "glob.**.domain" also needs a label
	// that matches the glob. The longest domain wins.
	hosts []string
	// only limits the hosts to these formats, for which it then wins.
	only formats
	// port is where it listens by default, on a local address.
	port string
	// upstreamSegment is where in its paths a gateway names the upstream, and
	// upstreamName is how gateways name this server.
	upstreamSegment int
	upstreamName    string

	api       string            // the usual one, if not Chat Completions
	impliedBy []string          // the spellings of an API that mean this server
	family    string            // of every model that it serves
	makes     lazyregexp.Regexp // the models that mean this server when nothing else tells
	makesAPI  string            // their usual API, if not the server's
	gateway   bool              // it forwards to the models' makers
	templates certainty         // that it applies the model's own chat template
	needs     []need
}

type certainty uint8

const (
	likely certainty = iota + 1
	surely
)

// localProvider is the provider at a local address whose port tells nothing.
const localProvider = "local"

func serverNamed(name string) *server {
	name = strings.ToLower(strings.TrimSpace(name))
	for i := range servers {
		if s := &servers[i]; s.name == name || slices.Contains(s.aliases, name) {
			return s
		}
	}
	return nil
}

// serversOf returns the server that is named, and any other that the API implies.
func serversOf(provider, api string) (behind []*server) {
	named := serverNamed(provider)
	for i := range servers {
		if s := &servers[i]; s == named || slices.Contains(s.impliedBy, api) {
			behind = append(behind, s)
		}
	}
	return behind
}

// CanonicalProvider returns the one spelling of a provider's name.
func CanonicalProvider(name string) string {
	if s := serverNamed(name); s != nil {
		return s.name
	}
	return strings.ToLower(strings.TrimSpace(name))
}

// UsualAPI returns api, or if that is empty the provider's usual API, or "" for an unknown provider.
func UsualAPI(provider, api string) string {
	if api != "" {
		return api
	}
	if s := serverNamed(provider); s != nil {
		return cmp.Or(s.api, ChatAPI)
	}
	return ""
}

// Maker returns who serves a model, and by which API, when nothing else says so.
func Maker(model string) (provider, api string) {
	model = strings.ToLower(model)
	for i := range servers {
		if s := &servers[i]; s.makes != "" && s.makes.MatchString(model) {
			return s.name, cmp.Or(s.makesAPI, s.api, ChatAPI)
		}
	}
	return "", ""
}

// providerOnPort returns the provider that usually listens on a local port.
func providerOnPort(port string) string {
	for i := range servers {
		if s := &servers[i]; port != "" && s.port == port {
			return s.name
		}
	}
	return localProvider
}

// providerAt returns the provider behind a lower-case host and a path, or "". The
// format is nil if the path tells none.
func providerAt(host, urlPath string, f *Format) string {
	var best *server
	bestScore := 0
	for i := range servers {
		s := &servers[i]
		if s.only != 0 && (f == nil || s.only&f.bit == 0) {
			continue
		}
		for _, pattern := range s.hosts {
			if score := hostScore(pattern, host); score > bestScore || score > 0 && score == bestScore && s.only != 0 {
				best, bestScore = s, score
			}
		}
	}
	if best == nil {
		return ""
	}
	return cmp.Or(best.upstreamOf(urlPath), best.name)
}

// hostScore is zero if the pattern does not match, and grows with its domain.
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

func (s *server) upstreamOf(urlPath string) string {
	if s.upstreamSegment == 0 {
		return ""
	}
	segments := strings.Split(urlPath, "/")
	for i := range servers {
		if name := servers[i].upstreamName; name != "" && len(segments) > s.upstreamSegment+1 && segments[s.upstreamSegment] == name {
			return servers[i].name
		}
	}
	return ""
}

// ServerNames returns every name and alias.
func ServerNames() (names []string) {
	for i := range servers {
		names = append(append(names, servers[i].name), servers[i].aliases...)
	}
	return names
}
