package provider_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/provider"
)

// logger returns a function that sends a history and returns the line logged for it. All calls share one
// LogTo hook.
func logger(t *testing.T, opts ...provider.Option) func(ctx context.Context, messages string) string {
	t.Helper()
	var log strings.Builder
	hook := provider.LogTo(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	return func(ctx context.Context, messages string) string {
		log.Reset()
		trip(t, post(t, messagesURL, strings.NewReader(claude("", messages))).WithContext(ctx), append(opts, provider.OnReport(hook))...)
		return log.String()
	}
}

func TestTidyingIsLoggedAtDebug(t *testing.T) {
	assert.Regexp(t, `level=DEBUG msg="request tidied" .* faults=0 tidying=1`, logger(t)(t.Context(), parallelResults))
	assert.Contains(t, logger(t, provider.DryRun())(t.Context(), parallelResults), `level=DEBUG msg="request would be tidied"`)
}

func TestDamageIsLoggedOnceForAConversation(t *testing.T) {
	const fresh, repeated = `level=INFO msg="request repaired" .* faults=\d`, `level=DEBUG msg="request repaired" .* repeated=true`
	for _, opts := range [][]provider.Option{nil, {provider.Minimal()}} {
		send, ctx := logger(t, opts...), t.Context()
		history := ask + "," + twoCalls + "," + resultA
		assert.Regexp(t, fresh, send(ctx, strings.Replace(history, `"input":{}`, `"input":{},"cache_control":{"type":"ephemeral"}`, 1)))
		history += "," + reply + "," + ask
		assert.Regexp(t, repeated, send(ctx, history), "the next turn")
		assert.Regexp(t, fresh, send(ctx, strings.Replace(history, `"q"`, `"other"`, 1)), "another conversation")
		assert.Regexp(t, fresh, send(provider.ContextWithTenant(ctx, "b"), history), "another tenant")
		history += "," + strings.NewReplacer(`"a"`, `"c"`, `"b"`, `"d"`).Replace(twoCalls) + "," + ask
		assert.Regexp(t, fresh, send(ctx, history), "new damage")
		assert.Regexp(t, repeated, send(ctx, history+","+reply+","+ask))
	}
}

func TestACutIsLoggedOnce(t *testing.T) {
	send := logger(t, provider.WithBudget(provider.Budget{ResultBytes: 500}))
	history := strings.Replace(parallelResults, `"1"`, `"`+strings.Repeat("x", 5000)+`"`, 1)
	assert.Regexp(t, `level=INFO .* cut_bytes=\d+ .* faults=0`, send(t.Context(), history))
	assert.Contains(t, send(t.Context(), history+","+reply+","+ask), "level=DEBUG")
}
