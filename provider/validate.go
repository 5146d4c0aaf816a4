package provider

import (
	"errors"
	"fmt"
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// Validate returns an error for each unknown name given to [Without], [Always], [WithRulesBefore] or
// [WithRulesAfter]. Call it at start-up, since [NewTransport] cannot return an error.
func Validate(opts ...Option) error {
	var errs []error
	c := newConfig(opts)
	c.onWrongName = func(err error) { errs = append(errs, err) }
	switchable := slices.Concat(RuleNames(), StepNames(), []string{recoveryRule})
	for _, remedy := range c.remedies {
		for _, rule := range remedy.Rules {
			switchable = append(switchable, rule.Name)
		}
	}
	for _, name := range c.without {
		if !slices.Contains(switchable, name) {
			c.wrongName("rule or step", name, "to switch off")
		}
	}
	c.preset(c.target) // the other options look up their names only when a preset is built
	return errors.Join(errs...)
}

// wrongName tells [Validate] of a name that no rule or step has. An option cannot return an error, so
// for callers who do not validate, wrongName also returns a rule that fails every run.
func (c *config) wrongName(what, name, purpose string) chain.Rule {
	err := fmt.Errorf("there is no %s %q %s", what, name, purpose)
	if c.onWrongName != nil {
		c.onWrongName(err)
	}
	return chain.Rule{Summary: err.Error(), Middleware: func(chain.Stage) chain.Stage { return discard{err} }}
}
