package remedy

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/refusal"
)

// Readings iterates over the ways to read the refusal, the surest first: as its words
// say, as what it points to in the request suggests, and as its words may also say.
func (c *Case) Readings() iter.Seq[*Case] {
	return func(yield func(*Case) bool) {
		if c.IsGuess && c.namesSetting() {
			return
		}
		wantsMore := yield(c)
		if !wantsMore || !c.IsOpen || c.namesSetting() {
			return
		}
		seen := []refusal.Reading{{Kind: c.Kind, Subject: c.Subject}}
		for _, r := range slices.Concat(c.evidence(), c.Others) {
			if slices.Contains(seen, r) {
				continue
			}
			seen = append(seen, r)
			read := *c
			read.Kind, read.Subject, read.Used, read.Limit = r.Kind, r.Subject, 0, 0
			if !yield(&read) {
				return
			}
		}
	}
}

// namesSetting reports whether a refusal without a position names one of the request's
// own members.
func (c *Case) namesSetting() (found bool) {
	if c.Message >= 0 {
		return false
	}
	names := slices.DeleteFunc(slices.Concat(c.Names, c.Bare), notSetting.MatchString)
	look := chain.Once(func(tr *chain.Transcript) {
		found = slices.ContainsFunc(names, func(name string) bool {
			first, _, _ := strings.Cut(name, ".")
			return first != "" && tr.Member(first) != nil
		})
	})
	c.survey(c.Sent, chain.New(chain.Rule{Middleware: look}), func(*chain.Turn) {})
	return found
}

var notSetting = regexp.MustCompile(`^(messages|input|contents|model|system|text)\b`)

// evidence returns what can be wrong with the things in the history that the refusal
// points at or quotes.
func (c *Case) evidence() (readings []refusal.Reading) {
	add := func(kinds ...refusal.Kind) {
		for _, kind := range kinds {
			if r := (refusal.Reading{Kind: kind}); !slices.Contains(readings, r) {
				readings = append(readings, r)
			}
		}
	}
	// A plain word is in too many errors to be evidence, unless it is quoted.
	names := slices.Concat(c.Names, slices.DeleteFunc(slices.Clone(c.Bare), plainWord.MatchString))
	if c.blamesSpareMember(names) {
		add(refusal.Member)
	}
	c.survey(c.Sent, chain.Chain{}, func(t *chain.Turn) {
		if t.Role() == chain.Result && (c.pointsAt(t.Place(), false) && c.Inner < 0 || c.quotes(t.ID())) {
			add(refusal.Pairing, refusal.EmptyContent)
		}
		for b := range t.AllBlocks() {
			kind := typeOf(b.Object())
			switch {
			case c.pointsAt(b.Place(), false) && c.isInner(b), c.quotes(b.ID()), c.quotes(b.Message().Member("id")):
				add(faultsOf(b)...)
			case isDispensable(kind) && slices.Contains(names, kind):
				add(refusal.Type)
			}
		}
	})
	if len(describedMedia(c).Refused) > 0 {
		add(refusal.BadMedium)
	}
	return readings
}

var plainWord = regexp.MustCompile(`^[A-Za-z][a-z]*$`)

// blamesSpareMember reports whether the refusal names a member that the history has and
// can do without. One that holds a block's substance is evidence against the block.
func (c *Case) blamesSpareMember(names []string) bool {
	l := c.findMember(c.memberPaths(names))
	return l != nil && !slices.ContainsFunc(slices.Concat(l.InMessages, l.InBlocks), substantial.MatchString)
}

var substantial = regexp.MustCompile(`(?i)file|mime|media|ur[il]|bytes|format|signature|encrypted|thinking|summary|action|input|arg|response|name|id$`)

// quotes reports whether the refusal has this id, and the id is too long to be chance.
func (c *Case) quotes(id chain.Value) bool {
	const shortest = 4
	if !id.IsString() {
		return false
	}
	text := id.String()
	return len(text) >= shortest && (slices.Contains(c.Names, text) || slices.Contains(c.Bare, text) || slices.Contains(c.Handles, text))
}

// faultsOf returns the kinds of refusal that a block can cause, the mildest remedy first.
func faultsOf(b *chain.Block) []refusal.Kind {
	switch {
	case b.IsMedium():
		return []refusal.Kind{refusal.BadMedium}
	case b.Kind() == chain.Thinking, b.Kind() == chain.Compaction:
		return []refusal.Kind{refusal.ForeignSignature, refusal.Type}
	case isReference(b):
		return []refusal.Kind{refusal.MissingItem}
	case b.Kind() == chain.OtherKind:
		return []refusal.Kind{refusal.Type, refusal.ExpiredState}
	case isState(b), !b.Member("citations").Empty():
		return []refusal.Kind{refusal.ExpiredState, refusal.Type}
	case b.Kind() == chain.Call:
		return []refusal.Kind{refusal.Arguments, refusal.ToolName, refusal.Pairing}
	}
	return []refusal.Kind{refusal.EmptyContent}
}
