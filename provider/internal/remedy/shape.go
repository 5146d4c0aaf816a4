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

// unknownType picks the type that the refusal quotes, or else that of what it points at.
func unknownType(c *Case) *Lessons {
	if c.Kind != refusal.Type && c.namesSetting() {
		return nil
	}
	var quoted, pointed, bare Lessons
	see := func(o chain.Object, media chain.Kind, isNamed bool) {
		kind := typeOf(o)
		into := &pointed
		isKind := func(name string) bool { return name == kind || camelCase(name) == kind }
		switch {
		case slices.ContainsFunc(c.Names, isKind):
			into = &quoted
		case c.Kind != refusal.Type:
			return
		case slices.ContainsFunc(c.Bare, isKind):
			into = &bare
		case !isNamed:
			return
		}
		switch {
		case media != 0:
			into.NoMedia |= media
		case isDispensable(kind):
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
	for _, l := range []*Lessons{&quoted, &bare, &pointed} {
		if l.Types != nil || l.NoMedia != 0 {
			return l
		}
	}
	return nil
}

// isDispensable also keeps a type that is not spelled as a name out of the lessons.
func isDispensable(kind string) bool {
	return typeName.MatchString(kind) && !essential.MatchString(kind)
}

var typeName = regexp.MustCompile(`^[\w$.:/-]{1,80}$`)

// isVague reports whether the refusal is about some type in the history, without a name for it.
func (c *Case) isVague() bool { return c.Subject != "" || c.Message >= 0 && c.Last() != "role" }

// unusualTypes picks the types of all blocks that we do not know either.
func unusualTypes(c *Case) *Lessons {
	if !c.isVague() {
		return nil
	}
	l := new(Lessons)
	c.eachSuspect(func(b *chain.Block) {
		if kind := typeOf(b.Object()); b.Kind() == chain.OtherKind && !isReference(b) && isDispensable(kind) {
			l.Types = union(l.Types, []string{kind})
		}
	})
	return l
}

// wrongValue is for a member whose value the server does not know.
func wrongValue(c *Case) *Lessons {
	if c.Message < 0 {
		return nil
	}
	return c.findMember(c.memberPaths(nil))
}

// blamesMedium reports whether a vague refusal may be about a medium in a turn with these roles.
func (c *Case) blamesMedium(roles chain.Role) (found bool) {
	c.eachSuspect(func(b *chain.Block) {
		found = found || b.IsMedium() && b.Turn().Role()&roles != 0
	})
	return found && c.isVague()
}

func mediaInResult(c *Case) *Lessons {
	if !c.blamesMedium(chain.Result) {
		return nil
	}
	return needs(catalog.UserImages | catalog.StringContent)(c)
}

// mediaParts is for a model without vision whose server only says that a part's type is wrong.
func mediaParts(c *Case) *Lessons {
	if c.Subject == refusal.WholeHistory || !c.blamesMedium(chain.AnyRole) {
		return nil
	}
	return allMedia(c)
}

// partsAsString is for a server that refuses the type of a text part.
func partsAsString(c *Case) *Lessons {
	isAboutParts := c.Subject == "content" || c.Subject == "message" || c.Subject == refusal.WholeHistory
	stillContent := c.Tries > 0 && c.Last() == "content"
	if c.Block < 0 && !isAboutParts && !stillContent && !slices.ContainsFunc(c.Names, func(name string) bool { return strings.HasSuffix(name, "text") }) {
		return nil
	}
	return needs(catalog.StringContent)(c)
}

// plainItems is for a refusal of some item that says neither which nor where.
func plainItems(c *Case) *Lessons {
	if c.Subject != "item" && c.Subject != "input" && c.Subject != refusal.WholeHistory {
		return nil
	}
	return needs(catalog.PlainItems)(c)
}

// knownRole is for a validator that lacks one of the usual roles.
func knownRole(c *Case) *Lessons {
	names := slices.Concat(c.Names, c.Bare)
	switch {
	case slices.Contains(names, "developer"):
		return needs(catalog.NoDeveloper)(c)
	case slices.Contains(names, "system") && c.Tries == 0 && c.Message != 0:
		return needs(catalog.OneSystem)(c)
	case slices.Contains(names, "system"):
		return needs(catalog.NoSystem)(c)
	case slices.Contains(names, "tool"):
		return needs(catalog.NoToolUse)(c)
	}
	return nil
}
