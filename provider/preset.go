package provider

import (
	"slices"
	"sync"

	"github.com/turnwash/turnwash/chain"
)

// Preset returns the rules that a target gets, for requests and for sessions.
func Preset(t Target, opts ...Option) chain.Chain {
	c := newConfig(opts)
	return c.preset(c.target.or(t))
}

// RuleNames returns the name of every rule that some preset has, in their order.
func RuleNames() []string {
	var names []string
	for i := range table {
		if name := table[i].name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c *config) preset(t Target) chain.Chain {
	preset := presets.get(presetKey{t, c.settings})
	if len(c.without) > 0 {
		preset = preset.Without(c.without...)
	}
	for _, choose := range c.customize {
		preset = choose(t, preset)
	}
	return preset
}

type presetKey struct {
	Target
	settings
}

func (key presetKey) build() chain.Chain {
	t := newTraits(key.Target, key.settings)
	var rules []chain.Rule
	for i := range table {
		r := &table[i]
		if level := r.level(t); level == always || level == byDefault && !t.minimal {
			rules = append(rules, chain.Rule{Name: r.name, Summary: r.summary, Scope: r.scope, When: r.when, Middleware: r.build(t)})
		}
	}
	return chain.New(rules...)
}

// presetCache saves building a chain for each request. Model ids come from
// requests, so it is bounded.
type presetCache struct {
	mu     sync.RWMutex
	chains map[presetKey]chain.Chain
}

var presets presetCache

func (c *presetCache) get(key presetKey) chain.Chain {
	const maxEntries, maxModelLength = 256, 512
	c.mu.RLock()
	preset, ok := c.chains[key]
	c.mu.RUnlock()
	if ok {
		return preset
	}
	preset = key.build()
	if len(key.Model) <= maxModelLength {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.chains == nil || len(c.chains) == maxEntries {
			c.chains = make(map[presetKey]chain.Chain)
		}
		c.chains[key] = preset
	}
	return preset
}
