package provider_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

func TestLogHoldsNoTextOrKey(t *testing.T) {
	const damaged = `{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":"SECRET"},` +
		`{"role":"assistant","content":[{"type":"tool_use","id":"SECRET","name":"SECRET","input":{"SECRET":1}}]},{"role":"user","content":"SECRET"}]}`
	for _, c := range []struct {
		url, body, want string
		opts            []provider.Option
	}{
		{messagesURL, damaged,
			`level=INFO msg="request repaired" provider=anthropic api=anthropic-messages model=claude-sonnet-4-6 .*changes.pair-tool-calls=1`, nil},
		{messagesURL, damaged, `level=INFO msg="request would be repaired" .* changes.pair-tool-calls=1`, []provider.Option{provider.DryRun()}},
		{messagesURL, thinkingRequest("", "SECRET"), `level=INFO msg="request retried" .* fault="foreign signature"`,
			[]provider.Option{provider.WithRecovery()}},
		{messagesURL, thinkingRequest(""), `level=DEBUG msg="request is sound"`, nil},
		{messagesURL, `{"messages":[SECRET]}`, `level=WARN msg="request sent untouched" .* reason="byte 13`, nil},
		{"https://api.anthropic.com/v1/SECRET", damaged, `level=DEBUG msg="request passed through"`, nil},
	} {
		var log strings.Builder
		hook := provider.LogTo(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
		req := post(t, c.url+"?key=SECRET", strings.NewReader(c.body))
		req.Header.Set("X-Api-Key", "SECRET")
		refuser := &picky{status: http.StatusBadRequest, message: foreignError + " SECRET"}
		resp, err := provider.NewTransport(refuser, append(c.opts, provider.OnReport(hook))...).RoundTrip(req)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		assert.Regexp(t, c.want, log.String())
		assert.NotContains(t, log.String(), "SECRET")
	}
}

func TestADryRunReportsAndSendsTheOriginal(t *testing.T) {
	_, wet := trip(t, post(t, messagesURL, strings.NewReader(lostResult(t))))
	sent, dry := trip(t, post(t, messagesURL, strings.NewReader(lostResult(t))), provider.DryRun())
	assert.Equal(t, lostResult(t), sent)
	assert.True(t, dry.DryRun)
	assert.NotEmpty(t, dry.Changes)
	assert.Equal(t, wet.Changes, dry.Changes)
}
