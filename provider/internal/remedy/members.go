package remedy

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// unknownMember picks the member that the refusal names. An error's path has the
// names of types among those of members, so each ending of it is tried.
func unknownMember(c *Case) *Lessons {
	for _, names := range [...][]string{c.Names, append([]string{c.Subject}, c.Bare...)} {
		if l := c.findMember(c.memberPaths(names)); l != nil {
			return l
		}
	}
	return nil
}

func (c *Case) findMember(endings []string) *Lessons {
	if len(endings) > 0 && endings[len(endings)-1] == "id" && callOrResponse.MatchString(strings.Join(c.Path, ".")) {
		return needs(catalog.NoCallIDs)(c)
	}
	l := new(Lessons)
	find := func(o chain.Object, into *[]string) {
		for _, path := range endings {
			if o.Member(path) != nil {
				*into = union(*into, []string{path})
				return
			}
		}
	}
	atTop := false
	c.survey(c.Sent, chain.Chain{}, func(t *chain.Turn) {
		atTop = c.Message < 0 && slices.ContainsFunc(endings, func(path string) bool { return t.Transcript().Member(path) != nil })
		if !c.InList {
			find(t.Message(), &l.InMessages)
		}
		if t.Role() == chain.Result && (c.InList || c.Message < 0) {
			find(t.Object(), &l.InBlocks)
		}
		for b := range t.AllBlocks() {
			if !c.InList {
				find(b.Message(), &l.InMessages)
			}
			if (c.InList || c.Message < 0) && !isOnlyMember(b, endings) {
				find(b.Object(), &l.InBlocks)
			}
		}
	})
	if atTop || l.InMessages == nil && l.InBlocks == nil {
		return nil // it is one of the caller's settings
	}
	return l
}

var callOrResponse = regexp.MustCompile(`(?i)function_?(call|response)`)

// isOnlyMember reports whether the member says what b is, which makes it a type.
func isOnlyMember(b *chain.Block, paths []string) bool {
	return b.Kind() == chain.OtherKind && b.Member("type") == nil && slices.ContainsFunc(paths, func(path string) bool {
		return slices.Contains(strings.Split(path, "|"), typeOf(b.Object()))
	})
}

// memberPaths returns the paths that the refused member may have, the longest first.
func (c *Case) memberPaths(names []string) (paths []string) {
	add := func(steps []string) {
		if essential.MatchString(steps[len(steps)-1]) {
			return
		}
		steps = slices.Clone(steps)
		for i, step := range steps {
			if camel := camelCase(step); camel != step {
				steps[i] = step + "|" + camel // Google's errors spell with underscores what its clients do not
			}
		}
		for i := range steps {
			paths = append(paths, strings.Join(steps[i:], "."))
		}
	}
	for _, name := range names {
		add(slices.Concat(c.Path, strings.Split(strings.Trim(name, "."), ".")))
	}
	if len(c.Path) > 0 && (paths == nil || !callOrResponse.MatchString(c.Last())) {
		add(c.Path)
	}
	if c.Message < 0 { // some formats put a block's members one level down
		for _, path := range slices.Clone(paths) {
			paths = append(paths, "toolResult|toolUse|image_url|function."+path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return path == "" || strings.HasSuffix(path, ".") || strings.Contains(path, "..")
	})
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		if word == "" || words[0] == "" {
			return name
		}
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// strayMembers is for a server that names one member at a time. When the attempts run out,
// all that no format defines go with the one that it names.
func strayMembers(c *Case) *Lessons {
	if !c.IsLast || c.Tries == 0 {
		return nil
	}
	l := unknownMember(c)
	if l == nil {
		return nil
	}
	c.eachBlock(c.Sent, func(b *chain.Block) {
		if b.OpensMessage() && b.Message().Member("role") != nil {
			l.InMessages = union(l.InMessages, strays(b.Message()))
		}
		if b.Kind()&(chain.Text|chain.Call) != 0 {
			l.InBlocks = union(l.InBlocks, strays(b.Object()))
		}
	})
	return l
}

func strays(o chain.Object) []string {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(o.Member(""), &members) // what is no object has none
	return slices.DeleteFunc(slices.Sorted(maps.Keys(members)), func(name string) bool {
		return essential.MatchString(name) || defined.MatchString(name) || !plainName.MatchString(name)
	})
}

var (
	defined   = regexp.MustCompile(`(?i)^(id|name|input|arguments|status|phase|audio|refusal|citations|annotations|cache_control|extra_content|reasoning.*|thinking.*|thought.*)$`)
	plainName = regexp.MustCompile(`^[\w$-]{1,64}$`)
)
