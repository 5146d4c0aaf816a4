package provider

import (
	"context"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
)

// reference returns the configuration whose changes are faults: minimal mode with the steps of
// [Always], but without the caller's budgets and rules. So a caller's rule never runs twice.
func (c *config) reference() *config {
	// With a limit of one pixel, an image that is refused becomes a note and is not decoded.
	return &config{without: c.without, settings: settings{
		minimal: true, always: c.always, extraRules: c.always != "",
		dropOrphans: c.dropOrphans, placeholders: c.placeholders, imagePixels: 1,
	}}
}

// isReference reports whether c makes the changes of its reference, so that a second run is not needed.
func (c *config) isReference() bool {
	return c.minimal && !c.forStorage && !c.extraRules && c.budget == Budget{} && c.imageBytes == 0
}

// newJudge returns a judge that passes changes on to next. The caller supplies its Minimal.
func (c *config) newJudge(next func(chain.Change)) *judge {
	if c.forStorage { // it leaves faults, so a change near one says nothing
		return &judge{Next: next, MayMask: func(string) bool { return false }}
	}
	return &judge{Next: next, MayMask: isBuiltIn}
}

// asFaults marks the changes of the rules that isFault picks, and passes all on to next.
func asFaults(next func(chain.Change), isFault func(rule string) bool) func(chain.Change) {
	return func(change chain.Change) {
		change.Fault = change.Fault || isFault(change.Rule)
		next(change)
	}
}

func anyRule(string) bool { return true }

// judgeRequest returns what receives the changes to a request, and what to call when the run
// has ended. If a hook may log the report, it also notes the conversation there.
func (c *config) judgeRequest(ctx context.Context, body []byte, report *Report, next func(chain.Change)) (onChange func(chain.Change), end func(error)) {
	switch {
	case next == nil:
		return nil, func(error) {}
	case c.isReference() && c.onReport == nil:
		return asFaults(next, anyRule), func(error) {}
	}
	judge, target := c.newJudge(next), report.Target
	judge.Minimal = func(onChange func(chain.Change)) {
		request, err := target.API.parse(body)
		if err != nil {
			return
		}
		rules := c.reference().preset(target)
		if c.onReport != nil {
			rules = rules.Prepend(chain.Rule{Middleware: chain.EachTurn(chain.AnyRole, report.history.add)})
		}
		// If this run fails, the faults that it found until then still count.
		if request.Stream(ctx, discard{}, codec.Run{Chain: rules, OnChange: onChange}) == nil {
			request.Release()
		}
	}
	return judge.Add, judge.End
}

// judgeSession is judgeRequest for a session that gets the rules which rulesOf returns for c.
func (c *config) judgeSession(ctx context.Context, s *session.Session, view session.View, rulesOf func(*config) chain.Chain, next func(chain.Change)) (onChange func(chain.Change), end func(error)) {
	if c.isReference() {
		return asFaults(next, anyRule), func(error) {}
	}
	judge := c.newJudge(next)
	judge.Minimal = func(onChange func(chain.Change)) {
		again, err := s.Reopen(ctx)
		if err != nil {
			return
		}
		// If this run fails, the faults that it found until then still count.
		_ = again.Stream(ctx, discard{}, codec.Run{Chain: rulesOf(c.reference()), OnChange: onChange}, view)
		_ = again.Close()
	}
	return judge.Add, judge.End
}

// isStepOf reports whether a rule is a step or a remedy of an attempt. Those answer a refusal, so
// their changes are faults.
func (c *config) isStepOf(a *attempt, rule string) bool {
	for _, step := range a.Plan {
		isRemedy := step.Remedy > 0 && step.Remedy <= len(c.remedies)
		if step.Name == rule || isRemedy && slices.ContainsFunc(c.remedies[step.Remedy-1].Rules, func(r chain.Rule) bool { return r.Name == rule }) {
			return true
		}
	}
	return false
}
