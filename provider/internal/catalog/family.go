package catalog

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// A family is a group of models from one maker that have the same needs.
type family struct {
	name string
	// ids matches the lower-case id of each model in the family.
	ids lazyregexp.Regexp
	// version captures the major and minor version in an id. An id without a version, such as an alias,
	// counts as the family's newest model.
	version lazyregexp.Regexp
	// hosted is set if the weights are not public, so that no self-hosted server can run the model.
	hosted bool
	// forwardedTo names the maker's own server. A gateway usually forwards Chat Completions requests to it
	// unchanged, so its needs then apply too. Gateways tend to convert the other formats.
	forwardedTo string
	needs       []need
}

// A version is a major and a minor number.
type version [2]int

var newest = version{math.MaxInt}

func (v version) less(other version) bool { return slices.Compare(v[:], other[:]) < 0 }

// A model is an id, with its version in each family that it belongs to. A distilled model, such as
// deepseek-r1-distill-qwen, belongs to two families.
type model struct {
	id       string
	versions map[string]version
	hosted   bool
}

// modelOf finds the families of a model, from its id and from the servers that it runs on.
func modelOf(id string, onServers []*server) model {
	m := model{id: strings.ToLower(id), versions: make(map[string]version)}
	isSelfHosted := slices.ContainsFunc(onServers, func(s *server) bool { return s.templates != 0 })
	isOpen := slices.ContainsFunc(families, func(f *family) bool { return !f.hosted && f.ids.MatchString(m.id) })
	for _, f := range families {
		// An open model is often named after the hosted model that it was trained on. On a self-hosted
		// server, such a name does not make it a member of the hosted family.
		isMember := f.ids.MatchString(m.id) && (!f.hosted || !isOpen || !isSelfHosted)
		if isMember || slices.ContainsFunc(onServers, func(s *server) bool { return s.family == f.name }) {
			m.versions[f.name], m.hosted = f.versionOf(m.id), m.hosted || f.hosted
		}
	}
	return m
}

func (f *family) versionOf(id string) version {
	match := f.version.Compiled().FindStringSubmatch(id)
	if f.version == "" || match == nil {
		return newest
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return version{major, minor}
}
