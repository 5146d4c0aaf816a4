package provider

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// WithRulesFirst runs rules before all others. They see the conversation as the caller wrote it, and the
// preset repairs any damage that they cause. This is the place for rules that redact, shorten or drop.
//
// [Replay] runs such a rule on the session and again on the request, unless the rule has a Scope.
func WithRulesFirst(rules ...chain.Rule) Option {
	return func(c *config) { c.first = append(c.first, rules...) }
}

// WithRulesBefore runs rules before the rule with this name. If the target does not get that rule, they run
// where it would stand. A name that no rule has makes every run fail, and [Validate] reports it.
func WithRulesBefore(name string, rules ...chain.Rule) Option {
	return withRulesBeside(name, false, rules)
}

// WithRulesAfter is like [WithRulesBefore], but runs the rules after the named one.
func WithRulesAfter(name string, rules ...chain.Rule) Option {
	return withRulesBeside(name, true, rules)
}

func withRulesBeside(name string, after bool, rules []chain.Rule) Option {
	return func(c *config) {
		c.customize = append(c.customize, func(_ Target, preset chain.Chain) chain.Chain {
			all := preset.Rules()
			for i, rule := range slices.Backward(all) {
				if after && rule.Name == name {
					return chain.New(slices.Insert(all, i+1, rules...)...)
				}
			}
			all, ok := insertBefore(all, name, rules...)
			if !ok {
				return preset.Prepend(c.wrongName("rule", name, "to place rules beside"))
			}
			return chain.New(all...)
		})
	}
}

// WithPreset lets the function choose amend or replace the rules for each target. It is called for every
// transcript, possibly from several goroutines at once.
func WithPreset(choose func(t Target, preset chain.Chain) chain.Chain) Option {
	return func(c *config) { c.customize = append(c.customize, choose) }
}

// WithRules adds rules after those of the preset, so no built-in rule repairs any damage that they cause.
func WithRules(rules ...chain.Rule) Option {
	return WithPreset(func(_ Target, preset chain.Chain) chain.Chain { return preset.Append(rules...) })
}

// Without switches off the rules with these names. [chain.ContextWithout] does
// so for one request. A wrong name does nothing, and [Validate] finds it.
func Without(names ...string) Option {
	return func(c *config) { c.without = append(c.without, names...) }
}
