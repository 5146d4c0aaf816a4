package provider

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/policy"
)

// Preset returns the rules that a target gets, for requests and for sessions.
func Preset(t Target, opts ...Option) chain.Chain {
	c := newConfig(opts)
	c.Open = true
	return c.preset(c.target.or(t))
}

// RuleNames returns the name of every rule that some preset has, in their order.
func RuleNames() []string { return policy.RuleNames() }

func (c *config) preset(t Target) chain.Chain {
	return c.customized(t, policy.Preset(t.inCatalog(), c.Settings))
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
