package provider_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

const (
	batchesURL  = messagesURL + "/batches"
	soundParams = `{ "model":"claude-haiku-4-5", "messages":[{"role":"user","content":"caf\u00e9"}] }`
)

func batchOf(entries ...string) string {
	return "{\"requests\": [\n" + strings.Join(entries, " ,\n") + "\n]}\n"
}

func entryOf(id, params string) string {
	return fmt.Sprintf(`{"params": %s, "custom_id":"%s"}`, strings.TrimSpace(params), id)
}

// alone returns what a request becomes when it is repaired by itself, outside a batch.
func alone(t *testing.T, body string, target provider.Target) string {
	t.Helper()
	out, _, err := provider.Sanitize(t.Context(), nil, []byte(body), target)
	require.NoError(t, err)
	return string(out)
}

func TestBatchIsRepairedAroundMalformedEntries(t *testing.T) {
	needLenientScanner(t)
	lost := lostResult(t)
	mended := alone(t, lost, provider.Target{})
	around := func(params string) string {
		return batchOf(entryOf("sound", soundParams), `7`, entryOf("escape", `{"a":"\q"}`), entryOf("empty", `{}`),
			`{"params":{},"params":{}}`, entryOf("lost", params))
	}
	body := around(lost)
	sent, report := trip(t, post(t, batchesURL+"?beta=true", strings.NewReader(body)))
	assert.Equal(t, around(mended), sent)
	require.NoError(t, report.Skipped)
	require.NotEmpty(t, report.Changes)
	assert.Equal(t, "lost", report.Changes[0].CustomID)
	assert.Regexp(t, `^{\s*"type":\s*"tool_use"`, body[report.Changes[0].Offset:])
	assert.Equal(t, "[entry 1 entry 2, custom_id \"escape\" entry 3, custom_id \"empty\" entry 4]", fmt.Sprint(report.SkippedEntries))
	var syntax *codec.SyntaxError
	require.ErrorAs(t, report.SkippedEntries[1].Skipped, &syntax)
	assert.EqualValues(t, strings.Index(body, `\q`)+1, syntax.Offset)

	var log strings.Builder
	provider.LogTo(slog.New(slog.NewTextHandler(&log, nil)))(t.Context(), report)
	assert.Regexp(t, `WARN.*skipped_entries=4 first_skipped="entry 1: byte`, log.String())
}

func TestBatchThatNeedsNothingOrCannotBeReadKeepsItsBytes(t *testing.T) {
	lost := entryOf("a", lostResult(t))
	for body, isSkipped := range map[string]bool{
		batchOf(entryOf("a", soundParams)): false, batchOf(): false,
		batchOf(lost, `{"params":{`): true, batchOf(lost) + "x": true, `{"requests":[],"requests":[` + lost + `]}`: true, `[]`: true,
	} {
		sent, report := trip(t, post(t, batchesURL, strings.NewReader(body)))
		assert.Equal(t, body, sent)
		assert.Equal(t, isSkipped, report.Skipped != nil, body)
		assert.Empty(t, report.Changes)
	}
}

func TestBatchEntriesGetTheirOwnModelsPresets(t *testing.T) {
	const prefill = `{"model":%q,"messages":[{"role":"user","content":"hi"},{"role":"assistant","content":"Well"}]}`
	body := batchOf(entryOf("old", fmt.Sprintf(prefill, "claude-haiku-4-5")), entryOf("new", fmt.Sprintf(prefill, "claude-opus-4-6")))
	_, report := trip(t, post(t, batchesURL, strings.NewReader(body)))
	require.Len(t, report.Changes, 1)
	assert.Equal(t, "new", report.Changes[0].CustomID)
	assert.Equal(t, provider.Target{Provider: "anthropic", API: provider.AnthropicMessages}, report.Target)
}

func TestBatchUnderDryRunAndCompressed(t *testing.T) {
	body := batchOf(entryOf(`a\u001b[2J\u202e`+strings.Repeat("é", 200), lostResult(t)))
	sent, report := trip(t, post(t, batchesURL, strings.NewReader(body)), provider.DryRun())
	assert.Equal(t, body, sent)
	require.True(t, report.Changed())
	assert.Regexp(t, `^a\x{fffd}\[2J\x{fffd}é{60}…$`, report.Changes[0].CustomID)

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, body)
	require.NoError(t, w.Close())
	req := post(t, batchesURL, &packed)
	req.Header.Set("Content-Encoding", "gzip")
	sent, _ = trip(t, req)
	r, err := gzip.NewReader(strings.NewReader(sent))
	require.NoError(t, err)
	unpacked, err := io.ReadAll(r)
	require.NoError(t, err)
	want, _ := trip(t, post(t, batchesURL, strings.NewReader(body)))
	assert.Contains(t, want, "tool_result")
	assert.Equal(t, want, string(unpacked))
}

func TestBatchUnderFailClosed(t *testing.T) {
	mask := provider.WithRulesFirst(chain.Rule{Name: "mask", Middleware: chain.EachText(chain.AnyRole, func(_ *chain.Turn, text string) string {
		return strings.ReplaceAll(text, "café", "***")
	}, "a secret; mask it")})
	sound := entryOf("a", soundParams)
	sent, _ := trip(t, post(t, batchesURL, strings.NewReader(batchOf(sound, sound))), mask, provider.FailClosed())
	assert.Equal(t, 2, strings.Count(sent, "***"))

	transport := provider.NewTransport(sendFunc(func(*http.Request) (*http.Response, error) {
		t.Error("the batch was sent")
		return respond(http.StatusOK, ""), nil
	}), mask, provider.FailClosed())
	for body, cause := range map[string]string{
		batchOf(sound, entryOf("b", `"text"`)): `entry 1, custom_id "b"`,
		batchOf(sound, entryOf("b", `{}`)):     `entry 1, custom_id "b"`,
		batchOf(sound)[:40]:                    "malformed JSON",
	} {
		_, err := transport.RoundTrip(post(t, batchesURL, strings.NewReader(body))) //nolint:bodyclose // there is no response
		require.ErrorIs(t, err, provider.ErrNotSent)
		require.ErrorContains(t, err, cause)
	}
}

func TestRefusedBatchIsNotRetried(t *testing.T) {
	const refusal = `{"type":"error","error":{"type":"invalid_request_error",` +
		`"message":"requests.0.params.messages.1.content.0: Invalid signature in thinking block"}}`
	var sent, refusals int
	resp, err := provider.NewTransport(sendFunc(func(*http.Request) (*http.Response, error) {
		sent++
		return respond(http.StatusBadRequest, refusal), nil
	}), provider.WithRecovery(), provider.OnRefusal(func(context.Context, provider.Report) { refusals++ })).
		RoundTrip(post(t, batchesURL, strings.NewReader(batchOf(entryOf("a", lostResult(t))))))
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.JSONEq(t, refusal, string(body))
	assert.Equal(t, []int{1, 1}, []int{sent, refusals})
}

func TestBatchFile(t *testing.T) {
	const (
		chat      = `{"model":"gpt-5","messages":[{"role":"user","content":"hi"},{"role":"tool","tool_call_id":"c","content":"x"}]}`
		responses = `{"model":"gpt-5","input":[{"type":"function_call","call_id":"c","name":"f","arguments":"{}"},{"role":"user","content":"hi"}]}`
	)
	file := func(chat, responses string) string {
		return "\ufeff" + `{"custom_id":"chat","method":"POST","url":"/v1/chat/completions","body":` + chat + "}\r\n \r\n" +
			`{"custom_id":"embed","url":"/v1/embeddings","body":{"input":[""]}}` + "\n" +
			`{"custom_id":"torn","body":{"mess` + "\n" +
			`{"custom_id":"long","body":"` + strings.Repeat("x", 200_000) + "\"}\n" +
			`{"custom_id":"no url","body":{"input":["a"]}}` + "\n" +
			`{"body":` + responses + `,"custom_id":"responses","url":"/v1/responses"}`
	}
	var out strings.Builder
	var lines []int
	report, err := provider.SanitizeBatch(t.Context(), &out, iotest.HalfReader(strings.NewReader(file(chat, responses))), provider.Target{},
		func(e provider.BatchEntry) { lines = append(lines, e.Line) }, provider.WithMaxBytes(1000))
	require.NoError(t, err)
	assert.Equal(t, file(alone(t, chat, provider.Target{}), alone(t, responses, provider.Target{})), out.String())
	assert.Equal(t, []int{1, 3, 4, 5, 6, 7}, lines)
	assert.Equal(t, `[line 4, custom_id "torn" line 5, custom_id "long"]`, fmt.Sprint(report.SkippedEntries))
	require.NotEmpty(t, report.Changes)
	last := report.Changes[len(report.Changes)-1]
	assert.Equal(t, []string{"chat", "responses"}, []string{report.Changes[0].CustomID, last.CustomID})
	assert.EqualValues(t, strings.Index(file(chat, responses), `{"type":"function_call"`), last.Offset)
	assert.Equal(t, provider.Target{Provider: "openai", Model: "gpt-5"}, report.Target)

	broken := io.MultiReader(strings.NewReader(file(chat, responses)), iotest.ErrReader(io.ErrClosedPipe))
	_, err = provider.SanitizeBatch(t.Context(), io.Discard, broken, provider.Target{}, nil)
	require.ErrorIs(t, err, io.ErrClosedPipe)
}
