package provider_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

const privateURL = "https://llm.example.com/llm/v2/invoke"

func TestAHistoryOnAnUnknownPathIsToldByItsShape(t *testing.T) {
	for api, body := range map[provider.API]string{
		provider.AnthropicMessages: lostResult(t),
		provider.ChatCompletions: `{"model":"databricks-claude-sonnet-4","messages":[{"role":"user","content":"a"},
			{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"f","arguments":"{}"}}]},{"role":"user","content":"b"}]}`,
		provider.Responses: `{"input":[{"role":"user","content":"a"},{"type":"function_call","call_id":"c1","name":"f","arguments":"{}"},` +
			`{"role":"user","content":"b"}]}`,
		provider.GeminiInteractions: `{"input":[{"type":"user_input","content":"a"},{"type":"function_call","id":"c1","name":"f","arguments":{}}]}`,
		provider.Gemini: `{"contents":[{"role":"user","parts":[{"text":"a"}]},{"role":"model","parts":[{"functionCall":{"name":"f","args":{}}}]},` +
			`{"role":"user","parts":[{"text":"b"}]}]}`,
	} {
		sent, report := trip(t, post(t, privateURL, strings.NewReader(body)), provider.DetectByShape())
		require.NoError(t, report.Skipped, api)
		assert.Equal(t, api, report.Target.API)
		assert.NotEqual(t, body, sent)

		sent, report = trip(t, post(t, privateURL, strings.NewReader(body)))
		require.ErrorIs(t, report.Skipped, provider.ErrUnrecognized, "it is an option")
		assert.Equal(t, body, sent)
	}
}

func TestWhatIsNoHistoryPassesEvenIfTheTransportFailsClosed(t *testing.T) {
	for _, opt := range []provider.Option{
		provider.DetectByShape(),
		provider.WithTarget(provider.Target{API: provider.ChatCompletions}),
		provider.WithTarget(provider.Target{API: provider.Responses}),
		provider.WithTarget(provider.Target{API: provider.Gemini}),
		provider.WithTarget(provider.Target{API: provider.GeminiInteractions}),
	} {
		for _, request := range [][2]string{
			{"/v1/embeddings", `{"model":"m","input":["a","b"]}`},
			{"/v1/moderations", `{"input":[{"type":"text","text":""}]}`},
			{"/invocations", `{"input":["a","b"]}`},
			{"/invocations", `{"input":[[1,2],[3]]}`},
			{"/invocations", `{"input":"a"}`},
			{"/v1/completions", `{"prompt":"a"}`},
			{"/models/m:embedContent", `{"content":{"parts":[{"text":"a"}]}}`},
		} {
			sent, _ := trip(t, post(t, "https://llm.example.com"+request[0], strings.NewReader(request[1])), opt, provider.FailClosed())
			assert.Equal(t, request[1], sent)
		}
	}
}

func TestShapeIsNoReasonToTouchOtherBodies(t *testing.T) {
	for path, body := range map[string]string{
		"/sms":   `{"messages":[{"to":"1","text":""}]}`,
		"/form":  `a=1&b=2`,
		"/large": strings.Repeat("a", 200),
	} {
		sent, report := trip(t, post(t, "https://llm.example.com"+path, strings.NewReader(body)), provider.DetectByShape(), provider.FailClosed(),
			provider.WithMaxBytes(100))
		require.ErrorIs(t, report.Skipped, provider.ErrUnrecognized, path)
		assert.Equal(t, body, sent)
	}
	const cached = `{"contents":[{"role":"model","parts":[{"functionCall":{"name":"f"}}]}]}`
	sent, _ := trip(t, post(t, "https://llm.example.com/v1beta/cachedContents", strings.NewReader(cached)), provider.DetectByShape())
	assert.JSONEq(t, cached, sent)
}

func TestAHistoryOfSeveralShapesIsNotGuessedAt(t *testing.T) {
	const body = `{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":""}]}`
	sent, report := trip(t, post(t, privateURL, strings.NewReader(body)), provider.DetectByShape())
	require.ErrorAs(t, report.Skipped, new(*provider.TargetError))
	assert.JSONEq(t, body, sent)

	for _, opt := range []provider.Option{provider.DetectByShape(), provider.WithTarget(provider.Target{API: provider.Responses})} {
		transport := provider.NewTransport(nil, opt, provider.FailClosed())
		_, err := transport.RoundTrip(post(t, "http://127.0.0.1:0/invoke", strings.NewReader(body))) //nolint:bodyclose // there is no response
		require.ErrorIs(t, err, provider.ErrNotSent)
	}
}

func TestARefusalIsReportedOnAnyPath(t *testing.T) {
	const failure = `{"error":{"message":"prompt is too long: 250000 tokens > 200000 maximum"}}`
	var log bytes.Buffer
	var report provider.Report
	resp, err := provider.NewTransport(sendFunc(func(*http.Request) (*http.Response, error) { return respond(http.StatusBadRequest, failure), nil }),
		provider.OnRefusal(provider.LogTo(slog.New(slog.NewTextHandler(&log, nil)))),
		provider.OnRefusal(func(_ context.Context, r provider.Report) { report = r }),
	).RoundTrip(post(t, privateURL, strings.NewReader(`{"prompt":"a"}`)))
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.JSONEq(t, failure, string(body))
	assert.Equal(t, &provider.Refusal{Status: 400, Kind: "too many tokens", Message: -1, Block: -1, Attempts: 1}, report.Refusal)
	assert.Contains(t, log.String(), `level=WARN msg="request refused"`)
}
