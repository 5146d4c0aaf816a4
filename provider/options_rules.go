package provider

import (
	"context"
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// WithRulesFirst runs rules before all others. They see the conversation as the caller wrote it, and the
// preset repairs any damage that they cause. This is the place for rules that redact, shorten or drop.
//
// [Replay] runs such a rule on the session and again on the request, unless the rule has a Scope.
func WithRulesFirst(rules ...chain.Rule) Option {
	return func(c *config) {
		c.first = append(c.first, rules...)
		c.addOwn(rules)
	}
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
		c.addOwn(rules)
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
	return func(c *config) { c.customize, c.own = append(c.customize, choose), append(c.own, "") }
}

// WithRules adds rules after those of the preset, so no built-in rule repairs any damage that they cause.
func WithRules(rules ...chain.Rule) Option {
	return func(c *config) {
		c.addOwn(rules)
		c.customize = append(c.customize, func(_ Target, preset chain.Chain) chain.Chain { return preset.Append(rules...) })
	}
}

// Without switches off the rules with these names. [chain.ContextWithout] does
// so for one request. A wrong name does nothing, and [Validate] finds it.
func Without(names ...string) Option {
	return func(c *config) { c.without = append(c.without, names...) }
}

type failureMode uint8

const (
	closedWithOwnRules failureMode = iota
	failClosed
	failOpen
)

// FailClosed makes a transport send no conversation that the rules could not be applied to: a rule failed, the
// body is malformed or too large, or it goes where the rules do not reach, such as a stored conversation, an
// uploaded file or a WebSocket. The error wraps [ErrNotSent] and the cause. Requests without a conversation pass.
//
// It is the default for a caller who adds any rule or uses [WithPreset], since a rule may keep secrets from the
// provider. A request whose context switches all those rules off is exempt; see [chain.ContextWithout].
func FailClosed() Option { return func(c *config) { c.failure = failClosed } }

// FailOpen sends a request untouched if the rules cannot be applied to it, as happens with only the built-in
// rules. Use it if your own rules guard nothing.
func FailOpen() Option { return func(c *config) { c.failure = failOpen } }

func (c *config) addOwn(rules []chain.Rule) {
	for _, rule := range rules {
		if rule.Scope != chain.Sessions {
			c.own = append(c.own, rule.Name)
		}
	}
}

// guards reports whether a conversation that the rules could not be applied to must be held back.
func (c *config) guards(ctx context.Context) bool {
	isOn := func(rule string) bool { return !chain.SwitchedOff(ctx, rule) }
	return c.failure == failClosed || c.failure == closedWithOwnRules && slices.ContainsFunc(c.own, isOn)
}
