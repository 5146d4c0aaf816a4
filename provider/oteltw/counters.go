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
		requests: counter("turnwash.requests", "{request}",
			"Requests to an LLM API, by what was done before they first went out."),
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
		c.retries.Add(ctx, 1, c.with(r, refusalKey.String(r.Retry)))
		return
	}
	c.requests.Add(ctx, 1, c.with(r, outcomeKey.String(r.Outcome())))
	type kind struct {
		rule  string
		fault bool
	}
	counts := make(map[kind]int64)
	for _, change := range r.Changes {
		counts[kind{change.Rule, change.Fault}]++
	}
	for k, n := range counts {
		rule, fault := attribute.String("turnwash.rule", k.rule), attribute.Bool("turnwash.fault", k.fault)
		c.changes.Add(ctx, n, c.with(r, rule, fault))
	}
}

// with returns the attributes for a measurement: attrs, and the report's model and API.
func (c *counters) with(r *provider.Report, attrs ...attribute.KeyValue) metric.AddOption {
	attrs = append(attrs, modelKey.String(c.bounded(r.Target.Model)), apiKey.String(string(r.Target.API)))
	return metric.WithAttributes(attrs...)
}

// bounded returns the model's name if it is one of the first maxModels names seen, and otherwise "other".
func (c *counters) bounded(model string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.models[model] && len(c.models) == maxModels {
		return "other"
	}
	c.models[model] = true
	return model
}
