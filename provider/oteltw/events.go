package oteltw

import (
	"context"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/turnwash/turnwash/provider"
)

// The attributes that events and counters share.
const (
	modelKey     attribute.Key = "gen_ai.request.model"
	apiKey       attribute.Key = "turnwash.api"
	outcomeKey   attribute.Key = "turnwash.outcome"
	refusalKey   attribute.Key = "turnwash.refusal.kind"
	exhaustedKey attribute.Key = "turnwash.exhausted"
)

// A describer returns the attributes of one kind of event.
type describer func(*provider.Report) []attribute.KeyValue

// addEvent adds a report to the context's span. It is an event because a request that is retried
// has several reports, which as attributes of the span would overwrite each other.
func addEvent(ctx context.Context, name string, r *provider.Report, describe describer) {
	if span := trace.SpanFromContext(ctx); span.IsRecording() {
		attrs := append(describe(r), modelKey.String(r.Target.Model), apiKey.String(string(r.Target.API)))
		span.AddEvent(name, trace.WithAttributes(attrs...))
	}
}

func describeAttempt(r *provider.Report) []attribute.KeyValue {
	attrs := []attribute.KeyValue{outcomeKey.String(r.Outcome())}
	if r.Changed() {
		var rules []string
		for _, change := range r.Changes {
			if !slices.Contains(rules, change.Rule) {
				rules = append(rules, change.Rule)
			}
		}
		faults := r.Faults()
		attrs = append(attrs, attribute.Int("turnwash.faults", faults),
			attribute.Int("turnwash.tidying", len(r.Changes)-faults), attribute.StringSlice("turnwash.rules", rules))
	}
	if cut := r.Cut(); cut > 0 {
		attrs = append(attrs, attribute.Int("turnwash.cut_bytes", cut))
	}
	if r.Skipped != nil {
		attrs = append(attrs, attribute.String("turnwash.reason", r.SkipReason))
	}
	if r.Retry != "" {
		attrs = append(attrs, attribute.String("turnwash.retry", r.Retry))
	}
	if r.DryRun {
		attrs = append(attrs, attribute.Bool("turnwash.dry_run", true))
	}
	return attrs
}

func describeRecovery(r *provider.Report) []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.StringSlice("turnwash.steps", r.Steps), attribute.Int("turnwash.attempts", r.Attempt),
	}
}

func describeRefusal(r *provider.Report) []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.Int("http.response.status_code", r.Refusal.Status), refusalKey.String(r.Refusal.Kind),
		attribute.Int("turnwash.attempts", r.Refusal.Attempts), exhaustedKey.Bool(r.Refusal.Exhausted),
	}
}
