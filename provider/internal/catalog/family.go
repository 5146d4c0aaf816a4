package catalog

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/provider/internal/lazyregexp"
)

// A family is the models of one maker that share their needs.
type family struct {
	name string
	// ids matches the lower-case id of a member.
	ids lazyregexp.Regexp
	// version finds the major and minor number in it. An id that shows none, such as
	// an alias, is the family's newest.
	version lazyregexp.Regexp
	// hosted is set if the weights are not public, so that nobody serves them at home.
	hosted bool
	// forwardedTo is the server whose needs show through a gateway's Chat Completions.
	// The other formats are less often passed on as they are.
	forwardedTo string
	needs       []need
}

// A version is a major and a minor number.
type version [2]int

var newest = version{math.MaxInt}

func (v version) less(other version) bool {
	return v[0] < other[0] || v[0] == other[0] && v[1] < other[1]
}

// A model is an id and, for each family that it belongs to, its version. A
// distilled model belongs to two.
type model struct {
	id       string
	versions map[string]version
	hosted   bool
}

func modelOf(id string, behind []*server) model {
	m := model{id: strings.ToLower(id), versions: make(map[string]version)}
	var atHome, isOpen bool
	for _, s := range behind {
		atHome = atHome || s.templates != 0
	}
	for i := range families {
		isOpen = isOpen || !families[i].hosted && families[i].ids.MatchString(m.id)
	}
	for i := range families {
		f := &families[i]
		// An open model is often named after the hosted one that it learned from.
		isMember := f.ids.MatchString(m.id) && (!f.hosted || !isOpen || !atHome)
		if isMember || slices.ContainsFunc(behind, func(s *server) bool { return s.family == f.name }) {
			m.versions[f.name], m.hosted = f.versionOf(m.id), m.hosted || f.hosted
		}
	}
	return m
}

func (f *family) versionOf(id string) version {
	if f.version == "" {
		return newest
	}
	match := f.version.Compiled().FindStringSubmatch(id)
	if match == nil {
		return newest
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return version{major, minor}
}
