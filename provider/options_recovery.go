package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// WithRecovery has a transport answer a refusal by experiment: it sends simpler forms of the
// history, the cheapest first, until one is accepted. Later turns of that conversation get
// the same form from the start, and no other conversation does. If no form is accepted, the
// caller gets the first refusal.
//
// It never cuts what was said; see [WithFit]. Refusals for safety, credentials, money, rate
// limits or a setting are never sent again. docs/recovery.md has the steps and their cost.
func WithRecovery() Option { return func(c *config) { c.recovers = true } }

// WithFit lets a transport answer a refusal by cutting the oldest parts of the
// conversation, as [Budget.Tokens] does. [chain.Report.Cut] says how much went. Leave it
// off for an agent that compacts by itself when it is told of too many tokens.
func WithFit() Option { return func(c *config) { c.fits = true } }

// WithAttempts limits how many requests a transport sends for one, the first included.
// The default is 16, and fewer for a provider that may bill a refusal.
func WithAttempts(n int) Option { return func(c *config) { c.attempts = max(n, 0) } }

// StepNames returns the name of every step of recovery. [Without] switches a step off.
func StepNames() []string { return allSteps().Names(func(*recovery.Step) bool { return true }) }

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
	return allSteps().Names(func(s *recovery.Step) bool { return !s.NeedsError })
}

type tenantKey struct{}

// ContextWithTenant returns a context whose requests share lessons, and pauses after failed
// searches, only with those of the same tenant. Use it where tenants share a credential.
func ContextWithTenant(ctx context.Context, tenant string) context.Context {
	return context.WithValue(ctx, tenantKey{}, tenant)
}

// A Remedy mends a refusal that only your own gateway gives.
type Remedy struct {
	// Name is the [Report.Retry] of the attempts that it makes.
	Name string
	// Matches is given the status and the decompressed body of an error. The status
	// is 200 for one inside a stream.
	Matches func(status int, body []byte) bool
	// Rules run before the preset, on the retry and then on the later turns of that conversation.
	Rules []chain.Rule
}

func (r *Remedy) name() string { return cmp.Or(r.Name, "own remedy") }

// WithRemedy has a transport try a remedy before its own, with or without [WithRecovery].
// Only a refusal whose code says that it is for safety is never offered to it.
func WithRemedy(r Remedy) Option {
	return func(c *config) {
		if r.Matches != nil {
			c.remedies = append(c.remedies, r)
		}
	}
}

// OnRecovered has a transport call hook when a retry produces output, with the report of
// that attempt. [Report.Steps] are the steps that worked. [LogTo] is a ready one.
func OnRecovered(hook func(context.Context, Report)) Option {
	return func(c *config) {
		if hook != nil {
			c.onRecovered = append(c.onRecovered, hook)
		}
	}
}

// OnRefusal has a transport call hook for each refusal that it hands to the caller, with
// the report of the attempt and its [Report.Refusal]. [LogTo] is a ready one. Without
// recovery an error inside a stream is not seen. A POST that went out untouched has its [Report.Skipped].
func OnRefusal(hook func(context.Context, Report)) Option {
	return func(c *config) {
		if hook != nil {
			c.onRefusal = append(c.onRefusal, hook)
		}
	}
}

// OnRefusedBody is [OnRefusal] for a hook that also gets the body as it was sent and the
// error, both decompressed, as [Explain] takes them. Unlike a report they hold the whole
// conversation, and they are valid only during the call.
func OnRefusedBody(hook func(ctx context.Context, r Report, request, failure []byte)) Option {
	return func(c *config) {
		c.onRefusedBody = hook
		OnRefusal(func(context.Context, Report) {})(c) // so that refusals are looked for
	}
}

// A Refusal says what a provider's error was about. It holds none of the error's text.
type Refusal struct {
	// Status is 200 for an error inside a stream.
	Status int `json:"status"`
	// Kind is a few words, such as "too many tokens", "unknown member" or "rate limit".
	// docs/recovery.md lists them.
	Kind string `json:"kind"`
	// Message and Block are the place that the error names, in the caller's own list of
	// messages and before any repair. Each counts from 0, and is -1 if there is none.
	Message int `json:"message"`
	Block   int `json:"block"`
	// Attempts is how many requests went out.
	Attempts int `json:"attempts"`
	// Exhausted is set if recovery found no form of the history that passed. The fault is
	// then likely in the request's tools or settings.
	Exhausted bool `json:"exhausted,omitempty"`
}
