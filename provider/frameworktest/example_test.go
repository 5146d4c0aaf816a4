package frameworktest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

// recordOnSpan adds a report to the span of the request's context. It adds an event
// rather than attributes, because each retry has a report of its own.
func recordOnSpan(ctx context.Context, r provider.Report) {
	span := trace.SpanFromContext(ctx)
	if !span.IsRecording() || errors.Is(r.Skipped, provider.ErrUnrecognized) {
		return
	}
	if refusal := r.Refusal; refusal != nil {
		span.AddEvent("turnwash.refusal", trace.WithAttributes(
			attribute.Int("http.response.status_code", refusal.Status),
			attribute.String("turnwash.refusal.kind", refusal.Kind),
			attribute.Int("turnwash.attempts", refusal.Attempts),
		))
		return
	}
	var rules []string
	for _, change := range r.Changes {
		rules = append(rules, change.Rule)
	}
	slices.Sort(rules)
	attrs := []attribute.KeyValue{
		attribute.String("gen_ai.request.model", r.Target.Model),
		attribute.String("turnwash.api", string(r.Target.API)),
		attribute.Int("turnwash.changes", len(r.Changes)),
		attribute.StringSlice("turnwash.rules", slices.Compact(rules)),
		attribute.Bool("turnwash.skipped", r.Skipped != nil),
	}
	if r.Retry != "" {
		attrs = append(attrs, attribute.String("turnwash.retry", r.Retry))
	}
	span.AddEvent("turnwash.report", trace.WithAttributes(attrs...))
}

// A request with a lost result is repaired, and then refused for its length. The span
// shows both, and none of the conversation.
func Example_openTelemetry() {
	fake := providertest.NewServer()
	defer fake.Close()
	fake.SetLimits(providertest.Limits{Tokens: 10})

	recorder := tracetest.NewSpanRecorder()
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("agent")
	client := &http.Client{Transport: provider.NewTransport(nil, provider.OnReport(recordOnSpan), provider.OnRefusal(recordOnSpan))}

	ctx, span := tracer.Start(context.Background(), "chat")
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, fake.URL+"/v1/messages", strings.NewReader(`{
		"model": "claude-sonnet-4-5", "max_tokens": 1024, "messages": [
			{"role": "user", "content": "What is in the drawer?"},
			{"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_01", "name": "list_drawer", "input": {}}]},
			{"role": "user", "content": "Never mind."}]}`))
	if err != nil {
		log.Panic(err)
	}
	resp, err := client.Do(req)
	if err != nil {
		log.Panic(err)
	}
	resp.Body.Close()
	span.End()

	for _, event := range recorder.Ended()[0].Events() {
		fmt.Println(event.Name)
		for _, attr := range event.Attributes {
			fmt.Printf("  %s = %v\n", attr.Key, attr.Value.AsInterface())
		}
	}
	// Output:
	// turnwash.report
	//   gen_ai.request.model = claude-sonnet-4-5
	//   turnwash.api = anthropic-messages
	//   turnwash.changes = 1
	//   turnwash.rules = [pair-tool-calls]
	//   turnwash.skipped = false
	// turnwash.refusal
	//   http.response.status_code = 400
	//   turnwash.refusal.kind = too many tokens
	//   turnwash.attempts = 1
}
