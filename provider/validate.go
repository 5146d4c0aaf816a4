package provider

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// Validate returns an error for each wrong name that the options give to [Without], [Always],
// [WithRulesBefore] or [WithRulesAfter]. Call it at start-up: a transport has no way to refuse them.
func Validate(opts ...Option) error {
	c := newConfig(opts)
	switchable := slices.Concat(RuleNames(), StepNames(), []string{recoveryRule})
	for _, remedy := range c.remedies {
		for _, rule := range remedy.Rules {
			switchable = append(switchable, rule.Name)
		}
	}
	var errs []error
	for _, name := range c.without {
		if !slices.Contains(switchable, name) {
			errs = append(errs, fmt.Errorf("%srule or step %q to switch off", wrongNamePrefix, name))
		}
	}
	for _, rule := range c.preset(c.target).Rules() {
		if rule.Name == "" && strings.HasPrefix(rule.Summary, wrongNamePrefix) {
			errs = append(errs, errors.New(rule.Summary))
		}
	}
	return errors.Join(errs...)
}

const wrongNamePrefix = "there is no "

// wrongName returns a rule that fails each run, and that Validate finds by its summary.
func wrongName(what, name, purpose string) chain.Rule {
	err := fmt.Errorf("%s%s %q %s", wrongNamePrefix, what, name, purpose)
	return chain.Rule{Summary: err.Error(), Middleware: func(chain.Stage) chain.Stage { return failure{err} }}
}

type failure struct{ err error }

func (f failure) ServeTurn(*chain.Turn) error { return f.err }
func (f failure) End() error                  { return f.err }
