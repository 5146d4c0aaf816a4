package bench

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/bytedance/sonic"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/provider"
)

// sanitizer returns a function that sanitizes body. It first checks that the body needs repair if
// and only if damaged is set.
func sanitizer(tb testing.TB, body []byte, target provider.Target, damaged bool) func() {
	tb.Helper()
	out, report, err := provider.Sanitize(tb.Context(), nil, body, target)
	require.NoError(tb, err)
	require.Equal(tb, damaged, report.Changed(), "changes: %v", report.Changes[:min(len(report.Changes), 3)])
	return func() {
		out, _, err = provider.Sanitize(tb.Context(), out[:0], body, target)
		if err != nil {
			tb.Fatal(err)
		}
	}
}

func request(tb testing.TB, f workload.Format, shape workload.Shape, rounds int) []byte {
	tb.Helper()
	body, err := f.Request(shape, rounds)
	require.NoError(tb, err)
	return body
}

func againstFloor(b *testing.B, body []byte, target provider.Target, damaged bool) {
	b.Helper()
	work := sanitizer(b, body, target, damaged)
	workload.Ratio(b, "x-floor", work, func() { sonic.Valid(body) })
	b.ReportMetric(float64(len(body)), "bytes")
	b.ReportMetric(testing.AllocsPerRun(5, work), "allocs")
}

func BenchmarkRequest(b *testing.B) {
	for _, shape := range []workload.Shape{workload.Clean, workload.Damaged} {
		for _, f := range workload.Formats {
			b.Run(string(shape)+"/"+f.Name, func(b *testing.B) {
				againstFloor(b, request(b, f, shape, workload.MegabyteRounds), f.Target, shape != workload.Clean)
			})
		}
	}
	b.Run("small/anthropic", func(b *testing.B) {
		againstFloor(b, request(b, workload.Anthropic, workload.Clean, 2), workload.Anthropic.Target, false)
	})
	b.Run("long-results/anthropic", func(b *testing.B) {
		againstFloor(b, request(b, workload.Anthropic, workload.Long, workload.MegabyteRounds/6), workload.Anthropic.Target, false)
	})
	b.Run("every-id/mistral", func(b *testing.B) {
		againstFloor(b, request(b, workload.Mistral, workload.Clean, workload.MegabyteRounds), workload.Mistral.Target, true)
	})
	for _, f := range workload.Formats {
		b.Run("real/"+f.Name, func(b *testing.B) {
			body, err := f.FromSession(workload.Corpus(b, largeSession))
			require.NoError(b, err)
			clean, _, err := provider.Sanitize(b.Context(), nil, body, f.Target)
			require.NoError(b, err)
			againstFloor(b, clean, f.Target, false)
		})
	}
}

// BenchmarkScaling reports how many times longer a request takes when it is ten times as large.
func BenchmarkScaling(b *testing.B) {
	for _, f := range []workload.Format{workload.Anthropic, workload.Interactions} {
		for _, rounds := range []int{100, 1000} {
			for _, shape := range []workload.Shape{workload.Clean, workload.Unanswered, workload.Late, workload.OneID, workload.OneTurn} {
				b.Run(fmt.Sprintf("%s/%d/%s", f.Name, rounds, shape), func(b *testing.B) {
					repair := func(body []byte) func() {
						_, report, err := provider.Sanitize(b.Context(), nil, body, f.Target)
						require.NoError(b, err)
						return sanitizer(b, body, f.Target, report.Changed())
					}
					workload.Ratio(b, "x-tenth", repair(request(b, f, shape, 10*rounds)), repair(request(b, f, shape, rounds)))
				})
			}
		}
	}
}

// BenchmarkReplay carries a request of 1 MB from each format, which it has to recognize, to each other format.
func BenchmarkReplay(b *testing.B) {
	for _, from := range workload.Formats {
		body, tenth := request(b, from, workload.Clean, workload.MegabyteRounds), request(b, from, workload.Clean, workload.MegabyteRounds/10)
		for _, to := range workload.Formats {
			if to.Name == from.Name {
				continue
			}
			b.Run("megabyte/"+from.Name+"-to-"+to.Name, func(b *testing.B) {
				workload.Ratio(b, "x-floor", carrier(b, body, to.Target), func() { sonic.Valid(body) })
			})
			b.Run("scaling/"+from.Name+"-to-"+to.Name, func(b *testing.B) {
				workload.Ratio(b, "x-tenth", carrier(b, body, to.Target), carrier(b, tenth, to.Target))
			})
		}
	}
}

// carrier returns a function that replays body to the target.
func carrier(tb testing.TB, body []byte, to provider.Target) func() {
	tb.Helper()
	var out []byte
	return func() {
		var err error
		if out, _, err = provider.Replay(tb.Context(), out[:0], bytes.NewReader(body), to, provider.Continuation{}); err != nil {
			tb.Fatal(err)
		}
	}
}
