// Package policy builds the chain for a target from its profile. It holds the
// order of the rules, and names no provider or model.
package policy

import (
	"slices"
	"strings"
	"sync"
	"unique"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// Settings are the options that a preset depends on.
type Settings struct {
	Minimal     bool
	DropOrphans bool
	// Stored is set if the output is to be saved; see [plan.storedTable].
	Stored bool
	// Open is set if other rules may run first, and add turns that the input lacks.
	Open   bool
	Texts  unique.Handle[Texts]
	Budget Budget
	// Always has the steps that every transcript gets, between spaces.
	Always string

	ImageSide, ImageBytes int
	ImagePixels           int64
	ImageCache            *mw.ImageCache
}

// DefaultTexts are the texts that nobody has replaced.
var DefaultTexts = unique.Make(Texts{}.WithDefaults())

// A plan is what the rows of the table are built from.
type plan struct {
	catalog.Profile
	Settings
	texts Texts
}

func newPlan(t catalog.Target, s Settings) *plan {
	return &plan{Profile: catalog.Resolve(t, s.Minimal), Settings: s, texts: s.Texts.Value()}
}

// RuleNames returns the name of every rule of the table, in their order.
func RuleNames() []string { return slices.Clone(ruleNames()) }

// IsRule reports whether the table has a rule with this name.
func IsRule(name string) bool { return slices.Contains(ruleNames(), name) }

var ruleNames = sync.OnceValue(func() (names []string) {
	for _, r := range new(plan).table() {
		if !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
})

// Insert returns rules with more before the one with this name, or where the table would
// have it. It reports false if the table has no such rule.
func Insert(rules []chain.Rule, name string, more ...chain.Rule) ([]chain.Rule, bool) {
	at := slices.IndexFunc(rules, func(r chain.Rule) bool { return r.Name == name })
	if at < 0 {
		rank := slices.Index(ruleNames(), name)
		if rank < 0 {
			return rules, false
		}
		at = slices.IndexFunc(rules, func(r chain.Rule) bool { return slices.Index(ruleNames(), r.Name) > rank })
	}
	if at < 0 {
		at = len(rules)
	}
	return slices.Insert(rules, at, more...), true
}

func (p *plan) chain() chain.Chain {
	table := p.table
	if p.Stored {
		table = p.storedTable
	}
	var rules []chain.Rule
	for _, r := range table() {
		if r.wanted {
			rules = append(rules, chain.Rule{Name: r.name, Summary: r.summary, Scope: r.scope, When: r.when, Middleware: r.does})
		}
	}
	return chain.New(rules...)
}

type presetKey struct {
	catalog.Target
	Settings
}

// presets saves building a chain for each request. Model ids come from requests,
// so it is bounded.
var presets struct {
	sync.RWMutex
	chains map[presetKey]chain.Chain
}

// Preset returns the rules for a target.
func Preset(t catalog.Target, s Settings) chain.Chain {
	const maxEntries, maxModelLength = 256, 512
	t.Model = t.Model[:min(len(t.Model), maxModelLength)]
	key := presetKey{t, s}
	presets.RLock()
	preset, ok := presets.chains[key]
	presets.RUnlock()
	if ok {
		return preset
	}
	preset = withAlways(newPlan(t, s).chain(), t, s)
	key.Model = strings.Clone(key.Model)
	presets.Lock()
	defer presets.Unlock()
	if presets.chains == nil || len(presets.chains) == maxEntries {
		presets.chains = make(map[presetKey]chain.Chain)
	}
	presets.chains[key] = preset
	return preset
}
