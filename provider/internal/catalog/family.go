package catalog

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A family is the models of one maker that share their needs.
type family struct {
	name string
	// ids matches the lower-case id of a member.
	ids *regexp.Regexp
	// version finds the major and minor number in it. An id that shows none, such as
	// an alias, is the family's newest.
	version *regexp.Regexp
	needs   []need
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
}

func modelOf(id string, behind []*server) model {
	m := model{id: strings.ToLower(id), versions: make(map[string]version)}
	for i := range families {
		f := &families[i]
		isMember := f.ids.MatchString(m.id)
		for _, s := range behind {
			isMember = isMember || s.family == f.name
		}
		if isMember {
			m.versions[f.name] = f.versionOf(m.id)
		}
	}
	return m
}

func (f *family) versionOf(id string) version {
	if f.version == nil {
		return newest
	}
	match := f.version.FindStringSubmatch(id)
	if match == nil {
		return newest
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return version{major, minor}
}
