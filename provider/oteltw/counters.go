package oteltw

import (
	"context"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"

	"github.com/turnwash/turnwash/provider"
)

// maxModels bounds the number of series, since a model's name comes from the request.
const maxModels = 64

type counters struct {
	requests, changes, retries, recoveries, refusals metric.Int64Counter

	mu     sync.Mutex
	models map[string]bool
}

func newCounters(meter metric.Meter) *counters {
	counter := func(name, unit, description string) metric.Int64Counter {
		c, err := meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(description))
		if err != nil {
			otel.Handle(err)
			return noop.Int64Counter{}
		}
		return c
	}
	return &counters{
		requests:   counter("turnwash.requests", "{request}", "Requests to an LLM API, by what was done before they first went out."),
		changes:    counter("turnwash.changes", "{change}", "Changes made before requests first went out."),
		retries:    counter("turnwash.retries", "{request}", "Attempts after a refusal."),
		recoveries: counter("turnwash.recoveries", "{request}", "Refused requests of which another form was accepted."),
		refusals:   counter("turnwash.refusals", "{request}", "Refusals that reached the caller."),
		models:     make(map[string]bool),
	}
}

// countAttempt counts a request and its changes once, however often it is retried.
func (c *counters) countAttempt(ctx context.Context, r *provider.Report) {
	if r.Retry != "" {
		c.add(ctx, c.retries, r, 1, refusalKey.String(r.Retry))
		return
	}
	c.add(ctx, c.requests, r, 1, outcomeKey.String(outcome(r)))
	type kind struct {
		rule  string
		fault bool
	}
	counts := make(map[kind]int64)
	for _, change := range r.Changes {
		counts[kind{change.Rule, change.Fault}]++
	}
	for k, n := range counts {
		c.add(ctx, c.changes, r, n, attribute.String("turnwash.rule", k.rule), attribute.Bool("turnwash.fault", k.fault))
	}
}

func (c *counters) add(ctx context.Context, to metric.Int64Counter, r *provider.Report, n int64, attrs ...attribute.KeyValue) {
	to.Add(ctx, n, metric.WithAttributes(append(attrs, modelKey.String(c.bounded(r.Target.Model)), apiKey.String(string(r.Target.API)))...))
}

// bounded returns the model if it is among the first that were seen, and else "other".
func (c *counters) bounded(model string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.models[model] && len(c.models) == maxModels {
		return "other"
	}
	c.models[model] = true
	return model
}
