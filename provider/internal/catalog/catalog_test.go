package catalog

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

func TestEveryFamilyThatIsNamedExists(t *testing.T) {
	known, named := []string{""}, []string(nil)
	for _, f := range families {
		f.version.Compiled()
		known = append(known, f.name)
	}
	for _, s := range servers {
		named = append(named, s.family)
		assert.Equal(t, s.name, CanonicalProvider(s.name), "another server has that name")
	}
	for _, n := range slices.Concat(allNeeds()...) {
		n.models.Compiled() // it panics if the expression is not valid
		named = append(named, n.family, n.unless)
	}
	assert.Subset(t, known, named)
}

func TestVersions(t *testing.T) {
	for id, want := range map[string]version{
		"claude-sonnet-4-20250514": {4}, "us.anthropic.claude-opus-4-10-v1:0": {4, 10}, "anthropic/claude-sonnet-4.6": {4, 6},
		"claude-3-5-haiku-latest": {3, 5}, "claude-opus-latest": newest,
	} {
		assert.Equal(t, want, modelOf(id, nil).versions["claude"], id)
	}
	assert.True(t, version{4, 5}.less(version{4, 10}))
}

func TestLayersAccumulate(t *testing.T) {
	var p Profile
	p.add(&Profile{UserFirst: true, WithResults: chain.Result, IDs: mw.IDStyle{Punctuation: "_-.", MaxLength: 64}, Images: Images{MaxSide: 8000, MaxBytes: 1}})
	p.add(&Profile{Alternate: true, WithResults: chain.User, IDs: mw.IDStyle{Punctuation: "_:", MaxLength: 80}, Images: Images{MaxBytes: 2}})
	p.remove(&Profile{UserFirst: true})
	assert.Equal(t, Profile{
		Alternate: true, WithResults: chain.Result | chain.User, IDs: mw.IDStyle{Punctuation: "_", MaxLength: 64}, Images: Images{MaxSide: 8000, MaxBytes: 2},
	}, p)
}

// allNeeds returns every list of needs in the catalog.
func allNeeds() [][]need {
	lists := [][]need{everyTarget, everyFormat}
	for _, f := range Formats {
		lists = append(lists, f.needs)
	}
	for i := range families {
		lists = append(lists, families[i].needs)
	}
	for i := range servers {
		lists = append(lists, servers[i].needs)
	}
	for i := 0; i < len(lists); i++ {
		for _, n := range lists[i] {
			lists = append(lists, n.includes)
		}
	}
	return lists
}
