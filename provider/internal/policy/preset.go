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
	// Open is set if other rules may run first, and add turns that the input lacks.
	Open    bool
	Texts   unique.Handle[Texts]
	Budget  Budget
	Learned catalog.Learned

	ImageSide, ImageBytes int
	HardImageSide         int // holds also where pixels are coordinates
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
	return &plan{Profile: catalog.Resolve(t, s.Minimal, s.Learned), Settings: s, texts: s.Texts.Value()}
}

// RuleNames returns the name of every rule of the table, in their order.
func RuleNames() []string { return slices.Clone(ruleNames()) }

var ruleNames = sync.OnceValue(func() (names []string) {
	for _, r := range new(plan).table() {
		if !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
})

func (p *plan) chain() chain.Chain {
	var rules []chain.Rule
	for _, r := range p.table() {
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
	preset = newPlan(t, s).chain()
	key.Model = strings.Clone(key.Model)
	presets.Lock()
	defer presets.Unlock()
	if presets.chains == nil || len(presets.chains) == maxEntries {
		presets.chains = make(map[presetKey]chain.Chain)
	}
	presets.chains[key] = preset
	return preset
}
