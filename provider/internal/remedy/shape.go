package remedy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/refusal"
)

// essential are the members and types without which there is no conversation.
var essential = regexp.MustCompile(`(?i)^(role|content|type|text|parts|output|source|data|url|message|user|assistant|model|system|developer|tool|function|` +
	`(in|out)put_text|tool_?(use|result|calls|call_id|use_id)|call_id|function_?(call|response|call_output)|image_url|inline_?data|image|document)$`)

// unknownMember picks the member that the refusal names. An error's path has the
// names of types among those of members, so each ending of it is tried.
func unknownMember(c *Case) *Lessons {
	endings := c.memberPaths()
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
func (c *Case) memberPaths() (paths []string) {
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
	for _, name := range c.Names {
		add(slices.Concat(c.Path, strings.Split(strings.Trim(name, "."), ".")))
	}
	if len(c.Path) > 0 && (paths == nil || !callOrResponse.MatchString(c.Last())) {
		add(c.Path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || strings.Contains(path, "..") })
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

// unknownType picks the type that the refusal quotes, or else that of what it points at.
func unknownType(c *Case) *Lessons {
	var quoted, pointed Lessons
	see := func(o chain.Object, media chain.Kind, isNamed bool) {
		kind := typeOf(o)
		into := &pointed
		if slices.Contains(c.Names, kind) || slices.ContainsFunc(c.Names, func(name string) bool { return camelCase(name) == kind }) {
			into = &quoted
		} else if !isNamed || c.Kind != refusal.Type {
			return
		}
		const longestName = 80
		switch {
		case media != 0:
			into.NoMedia |= media
		case kind != "" && len(kind) <= longestName && !essential.MatchString(kind):
			into.Types = union(into.Types, []string{kind})
		}
	}
	c.survey(c.Sent, chain.Chain{}, func(t *chain.Turn) {
		if t.Role()&(chain.Result|chain.OtherRole) != 0 {
			see(t.Object(), 0, c.pointsAt(t.Place(), false) && c.Inner < 0)
		}
		for b := range t.AllBlocks() {
			var media chain.Kind
			if b.IsMedium() {
				media = b.Kind()
			}
			if b.Kind() != chain.Data {
				see(b.Object(), media, c.pointsAt(b.Place(), false) && c.isInner(b) && (c.Block >= 0 || b.Message().Member("role") == nil))
			}
		}
	})
	for _, l := range []*Lessons{&quoted, &pointed} {
		if l.Types != nil || l.NoMedia != 0 {
			return l
		}
	}
	return nil
}

// partsAsString is for a server that refuses the type of a text part.
func partsAsString(c *Case) *Lessons {
	if c.Block < 0 && !slices.ContainsFunc(c.Names, func(name string) bool { return strings.HasSuffix(name, "text") }) {
		return nil
	}
	return needs(catalog.StringContent)(c)
}

// plainItems is for a refusal of some item that says neither which nor where.
func plainItems(c *Case) *Lessons {
	if c.Subject != "item" {
		return nil
	}
	return needs(catalog.PlainItems)(c)
}

// knownRole is for a validator that lacks one of the usual roles.
func knownRole(c *Case) *Lessons {
	switch {
	case slices.Contains(c.Names, "developer"):
		return needs(catalog.NoDeveloper)(c)
	case slices.Contains(c.Names, "system") && c.Tries == 0 && c.Message != 0:
		return needs(catalog.OneSystem)(c)
	case slices.Contains(c.Names, "system"):
		return needs(catalog.NoSystem)(c)
	case slices.Contains(c.Names, "tool"):
		return needs(catalog.NoToolUse)(c)
	}
	return nil
}
