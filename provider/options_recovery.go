package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// WithRecovery lets a transport give up parts of a conversation to get it accepted: reasoning, the system
// role, attachments, the structure of tool use, or a setting that the error names. It also catches an error
// inside a stream, by holding back the stream's first events.
//
// Without this option a transport still retries a refused request, with the steps that keep every word,
// attachment and role. Without("recovery") switches that off. A request that was refused for safety,
// credentials, billing or rate limits is never sent again. docs/recovery.md lists the steps.
func WithRecovery() Option { return func(c *config) { c.allowed = max(c.allowed, recovery.Words-1) } }

// WithFit is [WithRecovery], and also lets a transport cut the oldest parts of a conversation, as
// [Budget.Tokens] does. [chain.Report.Cut] says how much was cut. Leave it off for an agent that compacts
// its own history when the provider reports too many tokens.
func WithFit() Option { return func(c *config) { c.allowed = recovery.Words } }

// WithAttempts limits how many times a transport sends one request, counting the first time. The default is
// 8, or 16 with [WithRecovery], or fewer for a provider that may bill a refused request.
func WithAttempts(n int) Option { return func(c *config) { c.attempts = max(n, 0) } }

// StepNames returns the name of every step of recovery. [Without] switches a step off.
func StepNames() []string { return builtInSteps().Names(func(*recovery.Step) bool { return true }) }

// Always applies steps of recovery to every transcript from the start, for a server whose quirks
// are known. A name that is not among [AlwaysNames] fails each run; [Validate] finds it earlier.
func Always(steps ...string) Option {
	return func(c *config) {
		for _, name := range steps {
			if !slices.Contains(AlwaysNames(), name) {
				c.customize = append(c.customize, func(_ Target, preset chain.Chain) chain.Chain {
					return preset.Append(c.wrongName("step", name, "to apply always"))
				})
			} else if !slices.Contains(strings.Fields(c.always), name) {
				c.always += " " + name
			}
		}
	}
}

// AlwaysNames returns the steps that [Always] takes: those that need nothing from an error.
func AlwaysNames() []string {
	return builtInSteps().Names(func(s *recovery.Step) bool { return !s.NeedsError })
}

type tenantKey struct{}

// ContextWithTenant returns a context that marks its requests as one tenant's. Lessons, and the pause that
// follows failed searches, are then kept apart for each tenant. Use it where several tenants share a
// credential.
func ContextWithTenant(ctx context.Context, tenant string) context.Context {
	return context.WithValue(ctx, tenantKey{}, tenant)
}

// A Remedy is the caller's own step of recovery, for a refusal that the built-in steps cannot mend.
type Remedy struct {
	// Name appears as [Report.Retry] in the attempts that use the remedy.
	Name string
	// Matches reports whether the remedy applies to an error, given its status and decompressed body. The
	// status is 200 for an error inside a stream.
	Matches func(status int, body []byte) bool
	// Rules run before the preset, on the retry and then on the later turns of that conversation.
	Rules []chain.Rule
}

func (r *Remedy) name() string { return cmp.Or(r.Name, "own remedy") }

// WithRemedy makes a transport try a remedy before the built-in steps, with or without [WithRecovery]. The
// remedy is asked about every error except one whose code says that the refusal is for safety.
func WithRemedy(r Remedy) Option {
	return func(c *config) {
		if r.Matches != nil {
			c.remedies = append(c.remedies, r)
		}
	}
}

// OnRecovered makes a transport call hook when a retry produces output, with the report of that attempt.
// [Report.Steps] are the steps that worked. [LogTo] returns a hook that logs.
func OnRecovered(hook func(context.Context, Report)) Option {
	return func(c *config) { c.onRecovered.add(hook) }
}

// OnRefusal makes a transport call hook for each refusal that it hands to the caller. The hook gets the
// report of the attempt, with [Report.Refusal] set, and with [Report.Skipped] set if the POST was sent
// untouched. An error inside a stream is noticed only with [WithRecovery]. [LogTo] returns a hook that logs.
func OnRefusal(hook func(context.Context, Report)) Option {
	return func(c *config) { c.onRefusal.add(hook) }
}

// OnRefusedBody is like [OnRefusal], but the hook also gets the request as it was sent and the error, both
// decompressed and ready for [Explain]. Unlike a report, these bytes hold the whole conversation. They are
// valid only during the call.
func OnRefusedBody(hook func(ctx context.Context, r Report, request, failure []byte)) Option {
	return func(c *config) {
		c.onRefusedBody = hook
		c.onRefusal.add(func(context.Context, Report) {}) // a transport looks for refusals only if it has such a hook
	}
}

// A Refusal says what a provider's error was about. It holds none of the error's text.
type Refusal struct {
	// Status is 200 for an error inside a stream.
	Status int `json:"status"`
	// Kind is a few words, such as "too many tokens", "unknown member" or "rate limit".
	// docs/recovery.md lists them.
	Kind string `json:"kind"`
	// Message and Block are the place that the error names, as indices in the caller's own request before
	// any repair. Each counts from 0, and is -1 if the error does not give it.
	Message int `json:"message"`
	Block   int `json:"block"`
	// Attempts is how many requests went out.
	Attempts int `json:"attempts"`
	// Exhausted is set if recovery found no form of the history that passed. The fault is
	// then likely in the request's tools or settings.
	Exhausted bool `json:"exhausted,omitempty"`
}
