// Package oteltw reports what a turnwash transport does to OpenTelemetry:
//
//	transport := provider.NewTransport(nil, oteltw.Observe(nil))
//
// It is a module of its own, so that turnwash does not depend on OpenTelemetry.
package oteltw

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/turnwash/turnwash/provider"
)

// Observe returns an option that adds an event to the span of a request's context for each
// attempt, recovery and refusal, and counts them. Nil means the global meter provider.
// Neither events nor counters hold message text, a header or a key.
func Observe(meters metric.MeterProvider) provider.Option {
	if meters == nil {
		meters = otel.GetMeterProvider()
	}
	c := newCounters(meters.Meter("github.com/turnwash/turnwash/provider/oteltw"))
	return join(
		provider.OnReport(func(ctx context.Context, r provider.Report) {
			if !errors.Is(r.Skipped, provider.ErrUnrecognized) {
				addEvent(ctx, "turnwash.report", &r, describeAttempt)
				c.countAttempt(ctx, &r)
			}
		}),
		provider.OnRecovered(func(ctx context.Context, r provider.Report) {
			addEvent(ctx, "turnwash.recovery", &r, describeRecovery)
			c.recoveries.Add(ctx, 1, c.with(&r))
		}),
		provider.OnRefusal(func(ctx context.Context, r provider.Report) {
			addEvent(ctx, "turnwash.refusal", &r, describeRefusal)
			kind, exhausted := refusalKey.String(r.Refusal.Kind), exhaustedKey.Bool(r.Refusal.Exhausted)
			c.refusals.Add(ctx, 1, c.with(&r, kind, exhausted))
		}),
	)
}

// join makes one option of several. It is generic because the type that they configure is not exported.
func join[Option ~func(*Config), Config any](options ...Option) Option {
	return func(c *Config) {
		for _, apply := range options {
			apply(c)
		}
	}
}
