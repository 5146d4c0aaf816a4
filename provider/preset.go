package provider

import (
	"slices"
	"strings"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// Preset returns the rules that a target gets, for requests and for sessions.
func Preset(t Target, opts ...Option) chain.Chain {
	c := newConfig(opts)
	c.extraRules = true
	return c.preset(c.target.or(t))
}

// RuleNames returns the name of every built-in rule, in the order in which they run.
func RuleNames() []string { return slices.Clone(builtInNames()) }

var builtInNames = sync.OnceValue(func() (names []string) {
	everything := builder{Profile: catalog.Profile{Rules: catalog.AllRules()}}
	for _, r := range everything.rows() {
		if !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
})

func isBuiltIn(rule string) bool { return slices.Contains(builtInNames(), rule) }

// insertBefore inserts more before the rule with this name. If rules lacks that rule, it inserts them
// where the rule would stand. It reports false if no built-in rule has the name either.
func insertBefore(rules []chain.Rule, name string, more ...chain.Rule) ([]chain.Rule, bool) {
	at := slices.IndexFunc(rules, func(r chain.Rule) bool { return r.Name == name })
	if at < 0 {
		rank := slices.Index(builtInNames(), name)
		if rank < 0 {
			return rules, false
		}
		at = slices.IndexFunc(rules, func(r chain.Rule) bool { return slices.Index(builtInNames(), r.Name) > rank })
	}
	if at < 0 {
		at = len(rules)
	}
	return slices.Insert(rules, at, more...), true
}

// preset returns the built-in rules for a target, with the caller's own rules among them.
func (c *config) preset(t Target) chain.Chain { return c.customized(t, c.builtIn(t)) }

// customized applies the caller's options to the rules for a target.
func (c *config) customized(t Target, rules chain.Chain) chain.Chain {
	if len(c.without) > 0 {
		rules = rules.Without(c.without...)
	}
	for _, choose := range c.customize {
		rules = choose(t, rules)
	}
	if len(c.first) > 0 {
		rules = rules.Prepend(c.first...)
	}
	return rules
}

type presetKey struct {
	Target
	settings
}

// presets caches the built-in rules, so that they are not built again for each request. The cache is
// bounded, because model ids come from requests.
var presets struct {
	sync.RWMutex
	chains map[presetKey]chain.Chain
}

// builtIn returns the built-in rules for a target, including the steps of [Always].
func (s settings) builtIn(t Target) chain.Chain {
	const maxEntries, maxModelLength = 256, 512
	t.Model = t.Model[:min(len(t.Model), maxModelLength)]
	key := presetKey{t, s}
	presets.RLock()
	preset, ok := presets.chains[key]
	presets.RUnlock()
	if ok {
		return preset
	}
	preset = s.withAlways(newBuilder(t, s).chain(), t)
	key.Model = strings.Clone(key.Model)
	presets.Lock()
	defer presets.Unlock()
	if presets.chains == nil || len(presets.chains) == maxEntries {
		presets.chains = make(map[presetKey]chain.Chain)
	}
	presets.chains[key] = preset
	return preset
}

// A builder makes rules from what a target needs and what the caller has set. Its methods, in table*.go
// and steps.go, name no provider or model: that knowledge belongs in package catalog.
type builder struct {
	catalog.Profile
	settings
	texts Placeholders
}

func newBuilder(t Target, s settings) *builder {
	return &builder{Profile: t.profile(s.minimal), settings: s, texts: s.placeholders.Value()}
}

func (p *builder) chain() chain.Chain {
	rows := p.rows
	if p.forStorage {
		rows = p.storageRows
	}
	var rules []chain.Rule
	for _, r := range rows() {
		if r.wanted {
			rules = append(rules, chain.Rule{Name: r.name, Summary: r.summary, Scope: r.scope, When: r.when, Middleware: r.does})
		}
	}
	return chain.New(rules...)
}

// rows returns the table, with the rules that the catalog gives this target inserted at their places.
func (p *builder) rows() []row {
	rows := p.table()
	for _, r := range p.Rules {
		at := len(rows)
		if r.Before != "" {
			if at = slices.IndexFunc(rows, func(other row) bool { return other.name == r.Before }); at < 0 {
				panic("turnwash: the catalog puts " + r.Name + " before " + r.Before + ", which the table lacks")
			}
		}
		rows = slices.Insert(rows, at, row{r.Name, r.Summary, r.Scope, true, r.When, r.Middleware})
	}
	return rows
}
