package provider

import (
	"slices"
	"strings"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// Preset returns the rules that a target gets, for requests and for sessions.
func Preset(t Target, opts ...Option) chain.Chain {
	c := newConfig(opts)
	c.extraRules = true
	return c.preset(c.target.or(t))
}

// RuleNames returns the name of every built-in rule, in the order in which they run.
func RuleNames() []string { return slices.Clone(builtInNames()) }

// anyTable is the table for no particular target. It serves to look up names and traits.
var anyTable = sync.OnceValue(func() []row { return newBuilder(Target{}, newConfig(nil).settings).table() })

var builtInNames = sync.OnceValue(func() (names []string) {
	for _, r := range anyTable() {
		if r.does != nil && !r.carries && r.name != "" && !slices.Contains(names, r.name) {
			names = append(names, r.name)
		}
	}
	return names
})

var builtInSteps = sync.OnceValue(func() (steps recovery.Steps) {
	for _, r := range anyTable() {
		if r.with != nil {
			r.step.Name, r.step.RequestsOnly = r.name, r.scope == requests
			steps = append(steps, r.step)
		}
	}
	return steps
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

// withSteps is like preset, with these steps of recovery too. The scope is chain.Requests or chain.Sessions.
func (c *config) withSteps(t Target, scope chain.Scope, uses ...recovery.Use) chain.Chain {
	if len(uses) == 0 {
		return c.preset(t)
	}
	p := *c.cached(t).builder
	p.uses, p.scope, p.extraRules = uses, scope, true
	first, rest := p.chains()
	rules := c.customized(t, rest)
	for _, use := range slices.Backward(uses) {
		if c.hasRemedy(use) {
			for _, rule := range slices.Backward(c.remedies[use.Remedy-1].Rules) {
				rule.Fault = true
				first = first.Prepend(rule)
			}
		}
	}
	// A step runs even if the caller has replaced the whole preset.
	kept := rules.Rules()
	lost := slices.DeleteFunc(rest.Rules(), func(r chain.Rule) bool {
		return !slices.ContainsFunc(uses, func(u recovery.Use) bool { return u.Name == r.Name }) ||
			slices.ContainsFunc(kept, func(k chain.Rule) bool { return k.Name == r.Name })
	})
	return rules.Prepend(first.Without(c.without...).Rules()...).Append(lost...)
}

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

type cachedPreset struct {
	rules chain.Chain
	*builder
}

// presets caches the built-in rules, so that they are not built again for each request. The cache is
// bounded, because model ids come from requests.
var presets struct {
	sync.RWMutex
	chains map[presetKey]cachedPreset
}

// builtIn returns the built-in rules for a target, including the steps of [Always].
func (s settings) builtIn(t Target) chain.Chain { return s.cached(t).rules }

func (s settings) cached(t Target) cachedPreset {
	const maxEntries, maxModelLength = 256, 512
	t.Model = t.Model[:min(len(t.Model), maxModelLength)]
	key := presetKey{t, s}
	presets.RLock()
	preset, ok := presets.chains[key]
	presets.RUnlock()
	if ok {
		return preset
	}
	key.Model = strings.Clone(key.Model)
	p := newBuilder(key.Target, s)
	first, rest := p.chains()
	preset = cachedPreset{rest.Prepend(first.Rules()...), p}
	presets.Lock()
	defer presets.Unlock()
	if presets.chains == nil || len(presets.chains) == maxEntries {
		presets.chains = make(map[presetKey]cachedPreset)
	}
	presets.chains[key] = preset
	return preset
}

// A builder makes rules from what a target needs and what the caller has set. Its methods, in table*.go,
// name no provider or model: that knowledge belongs in package catalog.
type builder struct {
	catalog.Profile
	settings
	texts  Placeholders
	target Target
	format *catalog.Format // nil if the API is unknown
	strict *catalog.Strict
	// hard is the builder of minimal mode without the caller's limits. It says what the target refuses.
	hard    *builder
	refused func() []row // its table

	// uses are the steps of recovery to apply to the transcripts of the scope.
	uses  []recovery.Use
	scope chain.Scope
}

func newBuilder(t Target, s settings) *builder {
	p := &builder{
		Profile: t.profile(s.minimal), settings: s, texts: s.placeholders.Value().WithDefaults(),
		target: t, format: t.API.format(), strict: new(catalog.Strict),
	}
	if p.format != nil {
		p.strict = &p.format.Strict
	}
	hard := *p
	hard.settings, hard.Profile = settings{minimal: true}, t.profile(true)
	p.hard, hard.hard, p.refused = &hard, &hard, sync.OnceValue(hard.table)
	return p
}

// callersFirst names the row where the rules of [WithRulesFirst] go.
const callersFirst = "first"

// chains returns the rules that the target gets, in two parts: before and after the row callersFirst.
func (p *builder) chains() (first, rest chain.Chain) {
	var rules []chain.Rule
	forSessions := *p // a session has no wire format, and its reasoning is the agent's to send or not
	forSessions.strict, forSessions.Pairing, forSessions.NoEarlierReasoning = new(catalog.Strict), mw.Pairing{}, false
	sessionRows, refused := sync.OnceValue(forSessions.table), p.refused()
	for i, r := range p.table() {
		switch {
		case p.replaying == requests && !r.carries:
		case r.name == callersFirst:
			first, rules = chain.New(rules...), nil
		case r.with != nil:
			if p.format != nil {
				rules = p.appendStep(rules, &r, requests)
			}
			if r.scope != requests && (p.always != "" || p.scope == sessions) {
				rules = p.appendStep(rules, &sessionRows()[i], sessions)
			}
		case r.wanted && (r.stored || !p.forStorage) && (!r.carries || p.replaying != chain.Everywhere):
			if r.stricter && refused[i].wanted {
				rules = append(rules, refused[i].rule(true))
			}
			rules = append(rules, r.rule(refused[i].wanted && !r.tidies && !r.stricter))
		}
	}
	return first, chain.New(rules...)
}

func (r *row) rule(fault bool) chain.Rule {
	return chain.Rule{Name: r.name, Summary: r.summary, Scope: r.scope, When: r.when, Middleware: r.does, Fault: fault}
}

// appendStep appends the rules for each use of a step in a scope, including one that [Always] asks for.
func (p *builder) appendStep(rules []chain.Rule, r *row, scope chain.Scope) []chain.Rule {
	var uses []recovery.Use
	if slices.Contains(strings.Fields(p.always), r.name) {
		uses = []recovery.Use{{Name: r.name}}
	}
	for _, use := range p.uses {
		if use.Name == r.name && use.Remedy == 0 && scope == p.scope {
			uses = append(uses, use)
		}
	}
	for _, use := range uses {
		for _, m := range r.with(use) {
			rules = append(rules, chain.Rule{Name: r.name, Scope: scope, Middleware: m, Fault: true})
		}
	}
	return rules
}
