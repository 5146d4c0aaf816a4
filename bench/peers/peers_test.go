package peers

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/adk/middlewares/patchtoolcalls"
	"github.com/cloudwego/eino/schema"
	bifrost "github.com/maximhq/bifrost/core/providers/anthropic"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/provider"
)

// repaired returns a function that sanitizes body with turnwash, and the output of one such run.
func repaired(b *testing.B, body []byte, target provider.Target) (work func(), out []byte) {
	b.Helper()
	var buf []byte
	work = func() {
		var err error
		buf, _, err = provider.Sanitize(b.Context(), buf[:0], body, target)
		require.NoError(b, err)
	}
	work()
	return work, bytes.Clone(buf)
}

// BenchmarkBifrost reports the time of bifrost's one rule, which strips unsigned
// thinking and does nothing else, as a multiple of the whole Anthropic preset.
func BenchmarkBifrost(b *testing.B) {
	for _, shape := range []workload.Shape{workload.Clean, workload.Unsigned} {
		b.Run(string(shape), func(b *testing.B) {
			body, err := workload.Anthropic.Request(shape, workload.MegabyteRounds)
			require.NoError(b, err)
			ours, want := repaired(b, body, workload.Anthropic.Target)
			var got []byte
			workload.RatioApart(b, "x-turnwash", func() {
				got, err = bifrost.StripEmptyThinkingBlocks(body)
				require.NoError(b, err)
			}, ours)
			require.JSONEq(b, string(want), string(got), "the two must make the same repairs")
		})
	}
}

// BenchmarkEino does the same for eino's middleware, which only adds missing
// results. It works on decoded messages, so it is timed both alone and with the
// decoding and encoding that it takes to go from bytes to bytes.
func BenchmarkEino(b *testing.B) {
	body, err := workload.Chat.Request(workload.Damaged, workload.MegabyteRounds)
	require.NoError(b, err)
	ours, _ := repaired(b, body, workload.Chat.Target)
	middleware, err := patchtoolcalls.New(b.Context(), &patchtoolcalls.Config{})
	require.NoError(b, err)
	decode := func() []*schema.Message {
		var request struct{ Messages []*schema.Message }
		require.NoError(b, json.Unmarshal(body, &request))
		return request.Messages
	}
	patch := func(messages []*schema.Message) []*schema.Message {
		_, state, err := middleware.BeforeModelRewriteState(b.Context(), &adk.ChatModelAgentState{Messages: messages}, nil)
		require.NoError(b, err)
		require.Greater(b, len(state.Messages), len(messages))
		return state.Messages
	}
	b.Run("decoded", func(b *testing.B) {
		messages := decode()
		workload.RatioApart(b, "x-turnwash", func() { patch(messages) }, ours)
	})
	b.Run("bytes", func(b *testing.B) {
		workload.RatioApart(b, "x-turnwash", func() {
			_, err := json.Marshal(patch(decode()))
			require.NoError(b, err)
		}, ours)
	})
}
