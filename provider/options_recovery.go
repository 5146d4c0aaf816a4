package provider

import (
	"context"

	"github.com/turnwash/turnwash/chain"
)

// WithRecovery has a transport learn from a refusal: it finds out what the error is
// about, changes the history to suit, and tries again, at most four times in all. If an
// attempt is accepted, later requests to that upstream, model and credential get the
// same change from the start. If none is, the caller gets the first refusal.
//
// It mends every refusal of a history that it understands, but for too many tokens; see
// [WithFit]. Moderation, credentials, rate limits and settings are never retried.
func WithRecovery() Option { return func(c *config) { c.recovers = true } }

// WithFit has a transport answer a refusal for too many tokens or messages by cutting
// the oldest parts of the conversation, as [Budget.Tokens] does. [chain.Report.Cut] says how
// much went. Leave it off for an agent that compacts by itself on this error.
func WithFit() Option { return func(c *config) { c.fits = true } }

// A Remedy mends a refusal that only your own gateway gives.
type Remedy struct {
	// Name is the [Report.Retry] of the attempts that it makes.
	Name string
	// Matches is given the status and the decompressed body of an error. The status
	// is 200 for one inside a stream.
	Matches func(status int, body []byte) bool
	// Rules run before the preset, on the retry and then on all later requests.
	Rules []chain.Rule
}

// WithRemedy has a transport try a remedy before its own, with or without [WithRecovery].
func WithRemedy(r Remedy) Option {
	return func(c *config) {
		if r.Matches != nil {
			c.remedies = append(c.remedies, r)
		}
	}
}

// OnRefusal has a transport call hook for each refusal that it hands to the caller, with
// the report of the attempt and its [Report.Refusal]. [LogTo] is a ready one. Without
// recovery an error inside a stream is not seen.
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
}
