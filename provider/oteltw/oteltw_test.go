package oteltw_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/oteltw"
	"github.com/turnwash/turnwash/provider/providertest"
)

const (
	ask      = `{"role":"user","content":"SECRET"}`
	lostCall = ask + `,{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]},` + ask
	thought  = ask + `,{"role":"assistant","content":[{"type":"thinking","thinking":"SECRET","signature":"c3RhbGU="},{"type":"text","text":"r"}]},` + ask
	claude   = "claude-sonnet-4-5"
)

// A rig is a client with a fake provider, whose telemetry stays in memory.
type rig struct {
	fake   *providertest.Server
	client *http.Client
	reader *sdkmetric.ManualReader
}

func newRig(t *testing.T, opts ...provider.Option) *rig {
	t.Helper()
	r := &rig{fake: providertest.NewServer(), reader: sdkmetric.NewManualReader()}
	t.Cleanup(r.fake.Close)
	observe := oteltw.Observe(sdkmetric.NewMeterProvider(sdkmetric.WithReader(r.reader)))
	r.client = &http.Client{Transport: provider.NewTransport(nil, append(opts, observe)...)}
	return r
}

// line formats a name and its attributes for comparison. It omits the model and API that most tests use.
func line(name string, attrs attribute.Set) string {
	usual := strings.NewReplacer("gen_ai.request.model="+claude+",", "", "turnwash.api=anthropic-messages,", "", "turnwash.", "")
	return strings.TrimRight(name+" "+usual.Replace(attrs.Encoded(attribute.DefaultEncoder())+","), ", ")
}

// send posts a history, and returns the events of its span.
func (r *rig) send(t *testing.T, path, model, messages string) (events []string) {
	t.Helper()
	recorder := tracetest.NewSpanRecorder()
	ctx, span := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("agent").Start(t.Context(), "chat")
	body := `{"model":"` + model + `","max_tokens":1024,"messages":[` + messages + `]}`
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.fake.URL+path, strings.NewReader(body))
	require.NoError(t, err)
	resp, err := r.client.Do(req)
	require.NoError(t, err)
	_, err = io.Copy(io.Discard, resp.Body)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	span.End()
	for _, event := range recorder.Ended()[0].Events() {
		events = append(events, line(event.Name, attribute.NewSet(event.Attributes...)))
	}
	assert.NotContains(t, fmt.Sprint(events), "SECRET")
	return events
}

func (r *rig) counts(t *testing.T) map[string]int64 {
	t.Helper()
	var data metricdata.ResourceMetrics
	require.NoError(t, r.reader.Collect(t.Context(), &data))
	counts := make(map[string]int64)
	for _, scope := range data.ScopeMetrics {
		for _, m := range scope.Metrics {
			sum, ok := m.Data.(metricdata.Sum[int64])
			require.True(t, ok, m.Name)
			for _, point := range sum.DataPoints {
				counts[line(m.Name, point.Attributes)] = point.Value
			}
		}
	}
	return counts
}

func TestReports(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, []string{"turnwash.report outcome=sound"}, r.send(t, "/v1/messages", claude, ask))
	assert.Equal(t, []string{`turnwash.report faults=0,outcome=tidied,rules=["merge-user-turns"],tidying=1`}, r.send(t, "/v1/messages", claude, ask+","+ask))
	assert.Equal(t, []string{`turnwash.report faults=1,outcome=repaired,rules=["pair-tool-calls"],tidying=0`}, r.send(t, "/v1/messages", claude, lostCall))
	assert.Equal(t, map[string]int64{
		"turnwash.requests outcome=sound": 1, "turnwash.requests outcome=tidied": 1, "turnwash.requests outcome=repaired": 1,
		"turnwash.changes fault=false,rule=merge-user-turns": 1, "turnwash.changes fault=true,rule=pair-tool-calls": 1,
	}, r.counts(t))
}

func TestOnlyRequestsToAnLLMAreReported(t *testing.T) {
	r := newRig(t)
	assert.NotContains(t, fmt.Sprint(r.send(t, "/v1/files", claude, ask)), "turnwash.report")
	assert.Regexp(t, "^turnwash.report .*outcome=skipped,reason=byte", r.send(t, "/v1/messages", claude, "SECRET")[0])
}

func TestARecovery(t *testing.T) {
	r := newRig(t, provider.WithRecovery())
	r.fake.MarkStale("c3RhbGU=")
	events := r.send(t, "/v1/messages", claude, thought)
	require.Len(t, events, 4, "the same bytes are sent once more before a step is tried")
	assert.Contains(t, events[2], "retry=foreign signature")
	assert.Equal(t, `turnwash.recovery attempts=3,steps=["no-reasoning"]`, events[3])
	assert.Equal(t, map[string]int64{
		"turnwash.requests outcome=sound": 1, "turnwash.retries refusal.kind=foreign signature": 2, "turnwash.recoveries": 1,
	}, r.counts(t))
}

func TestARefusal(t *testing.T) {
	r := newRig(t)
	r.fake.SetLimits(providertest.Limits{Tokens: 1})
	assert.Contains(t, r.send(t, "/v1/messages", claude, ask),
		"turnwash.refusal http.response.status_code=400,attempts=1,exhausted=false,refusal.kind=too many tokens")
	assert.Equal(t, int64(1), r.counts(t)["turnwash.refusals exhausted=false,refusal.kind=too many tokens"])
}

func TestModelsAreBounded(t *testing.T) {
	r := newRig(t)
	for i := range 70 {
		r.send(t, "/v1/messages", fmt.Sprint("m", i), ask)
	}
	counts := r.counts(t)
	assert.Len(t, counts, 65)
	assert.Equal(t, int64(6), counts["turnwash.requests gen_ai.request.model=other,outcome=sound"])
}

func TestNilMeansTheGlobalProvider(t *testing.T) {
	r := newRig(t)
	r.reader = sdkmetric.NewManualReader()
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(r.reader)))
	r.client.Transport = provider.NewTransport(nil, oteltw.Observe(nil))
	r.send(t, "/v1/messages", claude, ask)
	assert.Equal(t, map[string]int64{"turnwash.requests outcome=sound": 1}, r.counts(t))
}
