package provider_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func TestFailClosedSendsNoHistoryThatItCannotRewrite(t *testing.T) {
	const history = `{"messages":[{"content":"SECRET","role":"user"}]}`
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := io.WriteString(w, history)
	require.NoError(t, errors.Join(err, w.Close()))
	for name, c := range map[string]struct{ method, path, coding, body string }{
		"an unknown path":      {"POST", "/llm/invoke", "", history},
		"another method":       {"PUT", "/v1/messages", "", history},
		"lines of a batch":     {"POST", "/upload", "", `{"a":1}` + "\n" + `{"body":` + history + `}`},
		"cached content":       {"POST", "/v1beta/cachedContents", "", `{"systemInstruction":{"parts":[{"text":"SECRET"}]}}`},
		"a thread's message":   {"POST", "/v1/threads/t/messages", "", `{"role":"user","content":"SECRET"}`},
		"stored items":         {"POST", "/v1/conversations/c/items", "", `{"items":[{"call_id":"a","output":"SECRET"}]}`},
		"steps":                {"POST", "/llm/invoke", "", `{"job":{"input":[{"type":"user_input","content":"SECRET"}]}}`},
		"compressed":           {"POST", "/llm/invoke", "gzip", zipped.String()},
		"too large":            {"POST", "/llm/invoke", "", strings.Replace(history, "SECRET", strings.Repeat("SECRET", 100), 1)},
		"cut off":              {"POST", "/llm/invoke", "", history[:30]},
		"not quite JSON":       {"POST", "/llm/invoke", "", `{"t":NaN,,` + history[1:]},
		"tool outputs":         {"POST", "/v1/threads/t/runs/r/submit_tool_outputs", "", `{"tool_outputs":[{"tool_call_id":"a","output":"SECRET"}]}`},
		"an unknown coding":    {"POST", "/llm/invoke", "lzma", history},
		"a batch of prompts":   {"POST", "/upload", "", `{"custom_id":"a","url":"/v1/responses","body":{"input":"SECRET"}}`},
		"an uploaded file":     {"POST", "/v1/files", "", "--b\r\n\r\n\"batch\r\n--b\r\n\r\n" + history + "\r\n--b--\r\n"},
		"a history of no list": {"POST", "/v1/messages", "", `{"messages":"SECRET"}`},
	} {
		for _, opt := range []provider.Option{provider.FailClosed(), provider.WithRules(redactPassword)} {
			body := &closeCounter{Reader: strings.NewReader(c.body)}
			req := post(t, "https://llm.example.com"+c.path, body)
			req.Method = c.method
			if strings.HasPrefix(c.body, "--b") {
				req.Header.Set("Content-Type", "multipart/form-data; boundary=b")
			}
			req.Header.Set("Content-Encoding", c.coding)
			_, err := provider.NewTransport(sendFunc(func(*http.Request) (*http.Response, error) { return nil, errors.New("it was sent") }),
				opt, provider.WithMaxBytes(200)).RoundTrip(req) //nolint:bodyclose // there is no response
			require.ErrorIs(t, err, provider.ErrNotSent, name)
			assert.Equal(t, 1, body.closes, name)
		}
	}
}

func TestFailClosedSendsWhatOnlyResemblesAHistory(t *testing.T) {
	for path, body := range map[string]string{
		"/v1/organizations/invites":    `{"email":"a@example.com","role":"user"}`,
		"/models/m:batchEmbedContents": `{"requests":[{"content":{"role":"user","parts":[{"text":"a"}]}}]}`,
		"/channels/1/messages":         `{"content":"hello"}`,
		"/v1/embeddings":               `{"input":["` + strings.Repeat("role content ", 100) + `"]}`,
	} {
		sent, report := trip(t, post(t, "https://llm.example.com"+path, strings.NewReader(body)), provider.FailClosed(), provider.WithMaxBytes(200))
		require.ErrorIs(t, report.Skipped, provider.ErrUnrecognized, path)
		assert.Equal(t, body, sent)
	}
}

func TestOwnRulesKeepAWebSocketShut(t *testing.T) {
	req := post(t, responsesURL, http.NoBody)
	req.Method = http.MethodGet
	req.Header.Set("Upgrade", "websocket")
	_, err := provider.NewTransport(new(keepingTransport), provider.WithRules(redactPassword)).RoundTrip(req) //nolint:bodyclose // there is no response
	require.ErrorIs(t, err, provider.ErrNotSent)
}

func TestRulesThatGuardNothingFailOpen(t *testing.T) {
	sent, report := trip(t, post(t, chatURL, strings.NewReader(passwordChat)), provider.WithRulesFirst(brokenRule), provider.FailOpen())
	assert.JSONEq(t, passwordChat, sent)
	require.ErrorIs(t, report.Skipped, errBroken)

	upload := post(t, "https://llm.example.com/upload", strings.NewReader(passwordChat))
	sent, _ = trip(t, upload.WithContext(chain.ContextWithout(t.Context(), "redact")), provider.WithRulesFirst(redactPassword))
	assert.JSONEq(t, passwordChat, sent)
}

func TestACallbackCanReturnAnError(t *testing.T) {
	for _, m := range []chain.Middleware{
		chain.EachTurn(chain.User, func(t *chain.Turn) { t.Fail(errBroken) }),
		chain.EachBlock(chain.User, chain.Text, func(b *chain.Block) { b.Fail(errBroken) }),
		chain.Once(func(tr *chain.Transcript) { tr.Fail(errBroken) }),
		chain.Once(func(*chain.Transcript) { panic(errBroken) }),
	} {
		_, err := postPast("/v1/chat/completions", passwordChat, first(m))
		require.ErrorIs(t, err, errBroken)
		require.ErrorContains(t, err, `the rule "own" failed`)
	}
}

func TestEachTextReachesAllOfAStoredMessage(t *testing.T) {
	stored := strings.ReplaceAll(storedSession(
		`"role":"compactionSummary","summary":"SECRET"`,
		`"role":"bashExecution","command":"echo SECRET","output":"SECRET"`,
		`"role":"user","content":"SECRET"`,
		`"role":"assistant","errorMessage":"SECRET","content":[{"type":"thinking","thinking":"SECRET","thinkingSignature":"c2ln"},`+
			`{"type":"text","text":"kept"},{"type":"toolCall","id":"a","name":"f","arguments":{"SECRET":1}}]`,
		`"role":"toolResult","toolCallId":"a","toolName":"f","details":{"id":"SECRET"},"content":[{"type":"note","body":"SECRET"}]`,
	), "SECRET", password)
	var out strings.Builder
	_, err := provider.SanitizeSession(t.Context(), &out, strings.NewReader(stored), provider.Target{}, provider.WithRulesFirst(redactPassword))
	require.NoError(t, err)
	assert.NotContains(t, out.String(), password)
	assert.NotContains(t, out.String(), "c2ln", "the signature is for other text")
	assert.Contains(t, out.String(), `{"type":"text","text":"kept"},{"type":"toolCall","id":"a","name":"f","arguments":{"***":1}}`)
	assert.Equal(t, 5, strings.Count(out.String(), "\n"))
}
