// Package remedy finds the change that may mend a refusal, and remembers those that did.
package remedy

import (
	"maps"
	"regexp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/policy"
)

// Lessons are what refusals have taught about one upstream. They hold no text of a
// conversation. The zero value is none. A copy may be added to without changing the original.
type Lessons struct {
	Budget  policy.Budget
	Learned catalog.Learned
	// These are the limits on one image, one call's arguments and one turn's text.
	ImageSide, ImageBytes, ArgumentBytes, TextBytes int
	// Messages is the limit on the length of the history's list.
	Messages int
	// NoMedia are the kinds of medium that are refused as such.
	NoMedia chain.Kind
	// These are the refused types of block, and paths of members.
	Types, InMessages, InBlocks []string
	// Own are the indices of the caller's remedies.
	Own []int

	// Refused has the fingerprints of single blocks, and Known reports whether another
	// is one. Known may be nil. An entry that is false takes back a guess.
	Refused map[uint64]bool
	Known   func(uint64) bool
}

// with returns the lessons of both.
func (l Lessons) with(other *Lessons) Lessons {
	l.Budget = l.Budget.Within(other.Budget)
	l.Learned.Needs |= other.Learned.Needs
	l.Learned.IDLength = policy.Lowest(l.Learned.IDLength, other.Learned.IDLength)
	l.ImageSide, l.ImageBytes = policy.Lowest(l.ImageSide, other.ImageSide), policy.Lowest(l.ImageBytes, other.ImageBytes)
	l.ArgumentBytes, l.TextBytes = policy.Lowest(l.ArgumentBytes, other.ArgumentBytes), policy.Lowest(l.TextBytes, other.TextBytes)
	l.Messages = policy.Lowest(l.Messages, other.Messages)
	l.NoMedia |= other.NoMedia
	l.Types, l.Own = union(l.Types, other.Types), union(l.Own, other.Own)
	l.InMessages, l.InBlocks = union(l.InMessages, other.InMessages), union(l.InBlocks, other.InBlocks)
	if len(other.Refused) > 0 {
		refused := make(map[uint64]bool)
		maps.Copy(refused, l.Refused)
		maps.Copy(refused, other.Refused)
		l.Refused = refused
	}
	return l
}

// union keeps the latest, so that the lists are bounded.
func union[T comparable](old, more []T) []T {
	const most = 64
	for _, v := range more {
		if !slices.Contains(old, v) {
			old = append(slices.Clip(old), v)
		}
	}
	return old[max(len(old)-most, 0):]
}

// Apply returns the settings for the preset, and the rules to run before it.
func (l *Lessons) Apply(t catalog.Target, s policy.Settings) (policy.Settings, []chain.Rule) {
	s.Budget, s.Learned = s.Budget.Within(l.Budget), l.Learned
	s.HardImageSide, s.ImageBytes = l.ImageSide, policy.Lowest(s.ImageBytes, l.ImageBytes)
	texts := s.Texts.Value()
	var rules []chain.Rule
	add := func(m chain.Middleware) { rules = append(rules, chain.Rule{Name: "recovery", Middleware: m}) }
	if l.Messages > 0 {
		add(budget.Messages(l.Messages, policy.CutsFor(t, s)))
	}
	if l.Known != nil || l.Refused != nil {
		for _, m := range l.withoutRefused(t, s) {
			add(m)
		}
	}
	if l.NoMedia != 0 {
		add(mw.ReplaceMedia(func(b *chain.Block) bool { return b.Kind()&l.NoMedia != 0 }, texts.CutMedium))
	}
	if l.Types != nil {
		add(mw.AsText(func(o chain.Object) bool { return slices.Contains(l.Types, typeOf(o)) }, texts.ToolLabels()))
	}
	if l.InMessages != nil || l.InBlocks != nil {
		add(mw.DeleteMembers(l.InMessages, l.InBlocks))
	}
	if l.ArgumentBytes > 0 {
		add(budget.ClipArguments(l.ArgumentBytes, texts.Cuts()))
	}
	if l.TextBytes > 0 {
		add(budget.ClipText(chain.User|chain.Assistant|chain.Result, l.TextBytes, texts.Cuts()))
	}
	s.Open = s.Open || rules != nil
	return s, rules
}

// typeOf returns the type of a block or item, or the role of a message without one,
// or else the one member that says what a block is.
func typeOf(o chain.Object) string {
	if kind := o.Member("type|role"); kind.IsString() {
		return kind.String()
	}
	if match := firstMember.FindSubmatch(o.Member("")); match != nil {
		return string(match[1])
	}
	return ""
}

var firstMember = regexp.MustCompile(`^\{\s*"(\w{1,64})"`)
