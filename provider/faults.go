package provider

import (
	"context"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// reference returns the configuration that defines a fault: whatever it would change is one. That is minimal
// mode plus the steps of [Always]. It leaves out the caller's budgets and rules, so a caller's rule never
// runs twice.
func (c *config) reference() *config {
	// The limit of one pixel saves time: an oversized image is reported and replaced by a note, but not
	// decoded.
	return &config{without: c.without, settings: settings{
		minimal: true, always: c.always, extraRules: c.always != "",
		dropOrphans: c.dropOrphans, placeholders: c.placeholders, imagePixels: 1,
	}}
}

// isReference reports whether c makes the same changes as c.reference(). Every change is then a fault, and
// no second run is needed.
func (c *config) isReference() bool {
	return c.minimal && !c.forStorage && !c.extraRules && c.budget == Budget{} && c.imageBytes == 0
}

// asFaults returns a receiver that sets Fault on the changes of the rules that isFault selects, and passes
// every change on to next.
func asFaults(next func(chain.Change), isFault func(rule string) bool) func(chain.Change) {
	return func(change chain.Change) {
		change.Fault = change.Fault || isFault(change.Rule)
		next(change)
	}
}

func anyRule(string) bool { return true }

// judgeRequest returns a receiver for the changes to a request, which marks the faults among them and passes
// them on to next. Call end when the run is over. If there is an [OnReport] hook, the second run also stores
// a digest of the conversation in the report, for [LogTo].
func (c *config) judgeRequest(
	ctx context.Context, body []byte, report *Report, next func(chain.Change),
) (onChange func(chain.Change), end func(error)) {
	switch {
	case next == nil:
		return nil, func(error) {}
	case c.isReference() && c.onReport == nil:
		return asFaults(next, anyRule), func(error) {}
	}
	judge, target := &judge{next: next, forStorage: c.forStorage}, report.Target
	judge.runMinimal = func(onChange func(chain.Change)) {
		request, err := target.API.parse(body)
		if err != nil {
			return
		}
		rules := c.reference().preset(target)
		if c.onReport != nil {
			rules = rules.Prepend(chain.Rule{Middleware: chain.EachTurn(chain.AnyRole, report.history.add)})
		}
		// If the minimal run fails, the faults that it has found so far still count.
		if request.Stream(ctx, discard{}, codec.Run{Chain: rules, OnChange: onChange}) == nil {
			request.Release()
		}
	}
	return judge.add, judge.end
}

// judgeSession does for a session what judgeRequest does for a request. rulesOf returns the session's rules
// under a given configuration.
func (c *config) judgeSession(
	ctx context.Context, s *session.Session, view session.View, rulesOf func(*config) chain.Chain,
	next func(chain.Change),
) (onChange func(chain.Change), end func(error)) {
	if c.isReference() {
		return asFaults(next, anyRule), func(error) {}
	}
	judge := &judge{next: next, forStorage: c.forStorage}
	judge.runMinimal = func(onChange func(chain.Change)) {
		again, err := s.Reopen(ctx)
		if err != nil {
			return
		}
		// If the minimal run fails, the faults that it has found so far still count.
		_ = again.Stream(ctx, discard{}, codec.Run{Chain: rulesOf(c.reference()), OnChange: onChange}, view)
		_ = again.Close()
	}
	return judge.add, judge.end
}

// isStepOf reports whether a rule belongs to a step or remedy in the attempt's plan. The provider has
// refused what such a rule changes, so its changes count as faults.
func (c *config) isStepOf(a *attempt, rule string) bool {
	isNamed := func(r chain.Rule) bool { return r.Name == rule }
	return slices.ContainsFunc(a.Plan, func(step recovery.PlanStep) bool {
		isRemedy := step.Remedy > 0 && step.Remedy <= len(c.remedies)
		return step.Name == rule || isRemedy && slices.ContainsFunc(c.remedies[step.Remedy-1].Rules, isNamed)
	})
}
