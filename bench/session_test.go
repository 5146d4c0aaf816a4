package bench

import (
	"bytes"
	"io"
	"testing"

	"github.com/bytedance/sonic"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/provider"
)

const largeSession = "sessions/pi-large-session.jsonl"

func BenchmarkSession(b *testing.B) {
	measure := func(b *testing.B, stored []byte, target provider.Target) {
		b.Helper()
		lines := bytes.Split(stored, []byte("\n"))
		workload.Ratio(b, "x-floor", func() {
			if _, err := provider.SanitizeSession(b.Context(), io.Discard, bytes.NewReader(stored), target); err != nil {
				b.Fatal(err)
			}
		}, func() {
			for _, line := range lines {
				sonic.Valid(line)
			}
		})
	}
	for _, shape := range []workload.Shape{workload.Clean, workload.Damaged} {
		b.Run(string(shape), func(b *testing.B) {
			measure(b, workload.Session(shape, 400), workload.Anthropic.Target)
		})
	}
	for _, f := range []workload.Format{workload.Anthropic, workload.Gemini, workload.Mistral, workload.Responses} {
		b.Run("real/"+f.Name, func(b *testing.B) { measure(b, workload.Corpus(b, largeSession), f.Target) })
	}
}
