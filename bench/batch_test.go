package bench

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/provider"
)

// BenchmarkBatch compares the time for a batch of 10,000 requests with the time for 1,000. Each
// request has two tool calls, and every tenth request lacks a result.
func BenchmarkBatch(b *testing.B) {
	for _, c := range []struct {
		name, model                  string
		format                       workload.Format
		open, entry, between, ending string
	}{
		{"document", "claude-sonnet-4-6", workload.Anthropic, `{"requests":[`, `{"custom_id":"r%d","params":{"model":%q,%s}`, ",", "]}"},
		{"lines", "gpt-5", workload.Chat, "", `{"custom_id":"r%d","method":"POST","url":"/v1/chat/completions","body":{"model":%q,%s}`, "\n", "\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			clean, lost := request(b, c.format, workload.Clean, 2), request(b, c.format, workload.FirstLost, 2)
			sanitize := func(size int) func() {
				entries := make([]string, size)
				for i := range entries {
					body := clean
					if i%10 == 0 {
						body = lost
					}
					entries[i] = fmt.Sprintf(c.entry, i, c.model, bytes.TrimSpace(body)[1:])
				}
				batch := []byte(c.open + strings.Join(entries, c.between) + c.ending)
				return func() {
					report, err := provider.SanitizeBatch(b.Context(), io.Discard, bytes.NewReader(batch), provider.Target{}, nil)
					require.NoError(b, err)
					require.Empty(b, report.SkippedEntries)
					require.GreaterOrEqual(b, len(report.Changes), size/10)
				}
			}
			workload.Ratio(b, "x-tenth", sanitize(10_000), sanitize(1_000))
			b.ReportMetric(float64(len(clean)), "bytes/request")
		})
	}
}
