package policy

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/responses"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// A Use is a step with its parameters. Lessons store it.
type Use struct {
	Name string `json:"name"`
	// Limit, Member and In are for the steps that name them in [Steps].
	Limit  int    `json:"limit,omitempty"`
	Member string `json:"member,omitempty"`
	In     string `json:"in,omitempty"`
	// Covers picks, among the blocks of the step's class, those that it takes. Nil is all.
	Covers func(chain.Place) bool `json:"-"`
}

// ClassOf returns the class of a block, or zero if no step takes it.
func ClassOf(b *chain.Block) Class {
	switch kind := b.Kind(); {
	case kind == chain.OtherKind && b.Member("cachePoint") != nil:
	case kind == chain.Image:
		return Images
	case b.IsMedium():
		return Documents
	case kind == chain.Thinking, !b.Signature().Blank(), kind == chain.OtherKind && responses.IsReference(b):
		return Signed
	case kind&(chain.Text|chain.Call|chain.Data) == 0, kind == chain.Call && !b.Holds(chain.FieldArguments), !b.Member("citations").Empty():
		return Unknown
	case kind == chain.Call && b.Member("call_id") == nil && bytes.Equal(b.Message().Member("id"), b.ID()): // it only pairs the call
	case b.Turn().Role() == chain.Assistant && b.Message().Member("id").Exists():
		return Signed
	}
	return 0
}

// IsUnknown reports whether a turn is itself of the class [Unknown].
func IsUnknown(t *chain.Turn) bool {
	return t.Role() == chain.OtherRole || t.Role() == chain.Result && t.Facts().Standalone
}

// StepNamed returns a step without rules if there is none with this name.
func StepNamed(name string) *Step {
	if i := slices.IndexFunc(Steps, func(s Step) bool { return s.Name == name }); i >= 0 {
		return &Steps[i]
	}
	return &Step{Cost: OnlyIfNamed}
}

// WithSteps returns a preset with steps among its rules. Each step's changes are reported under its name.
func WithSteps(preset chain.Chain, t catalog.Target, s Settings, uses []Use) chain.Chain {
	return withSteps(preset, newPlan(t, s), &catalog.FormatOf(t.API).Strict, uses, chain.Requests)
}

// WithStoredSteps is WithSteps for a session that is stored again. The steps that are only
// about how a request is written do nothing there.
func WithStoredSteps(preset chain.Chain, t catalog.Target, s Settings, uses []Use) chain.Chain {
	p := newPlan(t, s)
	p.Pairing, p.NoEarlierReasoning = mw.Pairing{}, false
	uses = slices.DeleteFunc(slices.Clone(uses), func(u Use) bool { return StepNamed(u.Name).RequestsOnly })
	return withSteps(preset, p, new(catalog.Strict), uses, chain.Sessions)
}

// withAlways adds the steps of [Settings.Always], for requests and for sessions.
func withAlways(preset chain.Chain, t catalog.Target, s Settings) chain.Chain {
	var uses []Use
	for name := range strings.FieldsSeq(s.Always) {
		uses = append(uses, Use{Name: name})
	}
	if uses == nil {
		return preset
	}
	if catalog.FormatOf(t.API) != nil {
		preset = WithSteps(preset, t, s, uses)
	}
	return WithStoredSteps(preset, t, s, uses)
}

func withSteps(preset chain.Chain, p *plan, strict *catalog.Strict, uses []Use, scope chain.Scope) chain.Chain {
	var first []chain.Rule
	rest := preset.Rules()
	for _, step := range Steps {
		for _, use := range uses {
			if use.Name != step.Name {
				continue
			}
			for _, m := range step.rules(&setup{use, p, strict, step.Takes}) {
				if rule := (chain.Rule{Name: step.Name, Scope: scope, Middleware: m}); step.before == "" {
					first = append(first, rule)
				} else {
					rest, _ = Insert(rest, step.before, rule)
				}
			}
		}
	}
	return chain.New(append(first, rest...)...)
}

// A setup is what the rules of one step are built from.
type setup struct {
	Use
	*plan
	strict *catalog.Strict
	takes  Class
}

func (s *setup) covers(at chain.Place) bool { return s.Covers == nil || s.Covers(at) }

func (s *setup) coversBlock(b *chain.Block) bool {
	return s.covers(b.Place()) && (s.Covers != nil || ClassOf(b) == s.takes)
}

func (s *setup) coversTurn(t *chain.Turn) bool {
	return s.covers(t.Place()) && (s.Covers != nil || IsUnknown(t))
}

func (s *setup) member(o chain.Object, isMessage bool) []string {
	if TypeOf(o, isMessage) != s.In {
		return nil
	}
	return []string{s.Member}
}

// TypeOf returns "message", or the type of a block or item. A block without a type is
// known by its first member.
func TypeOf(o chain.Object, isMessage bool) string {
	if isMessage && o.Member("role").Exists() {
		return "message"
	}
	return cmp.Or(o.Member("type").String(), append(o.Names(""), "")[0])
}

func (s *setup) strictPairing() chain.Middleware {
	p := s.pairing(s.Pairing)
	p.InOrder, p.Neighbours, p.TextFirst, p.Anywhere = true, 0, false, false
	return mw.PairToolCalls(p)
}

func (s *setup) smallerImages() chain.Middleware {
	limits := s.imageLimits()
	if s.In == "pixels" {
		limits.MaxSide = Lowest(limits.MaxSide, s.Limit)
	} else {
		limits.MaxBytes = Lowest(limits.MaxBytes, s.Limit)
	}
	return mw.Images(limits, s.ImageCache)
}

// ContainersPlace stands for the request's containers, which are outside its history.
var ContainersPlace = chain.Place{Offset: -1}

func (s *setup) withoutContainers() chain.Middleware {
	return chain.Once(func(tr *chain.Transcript) {
		if s.covers(ContainersPlace) {
			catalog.EachContainer(tr, func(holder chain.Object, path string, fresh chain.Value) {
				holder.SetMember(path, fresh, "the container may have expired; ask for a new one")
			})
		}
	})
}
