package workload

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
)

// Ratio times work and reference alternately, so that changes in the machine's speed affect both
// alike. It reports the median time of each, and the ratio of the medians under the given unit.
func Ratio(b *testing.B, unit string, work, reference func()) {
	b.Helper()
	work() // fills the pools
	var works, references []time.Duration
	for b.Loop() {
		works, references = append(works, timed(work)), append(references, timed(reference))
	}
	report(b, unit, works, references)
}

// RatioApart is like Ratio, but runs all of the work before any of the reference. It is for work
// that leaves so much garbage that collecting it would slow the reference down.
func RatioApart(b *testing.B, unit string, work, reference func()) {
	b.Helper()
	var works, references []time.Duration
	for b.Loop() {
		works = append(works, timed(work))
	}
	runtime.GC()
	for range works {
		references = append(references, timed(reference))
	}
	report(b, unit, works, references)
}

func report(b *testing.B, unit string, works, references []time.Duration) {
	b.ReportMetric(median(works), "ns/op")
	b.ReportMetric(median(references), "ref-ns")
	b.ReportMetric(median(works)/median(references), unit)
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

// Corpus returns a file of the real data, and skips the test if there is none.
func Corpus(tb testing.TB, name string) []byte {
	tb.Helper()
	folder := os.Getenv("TURNWASH_CORPUS")
	if folder == "" {
		tb.Skip("TURNWASH_CORPUS is not set")
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}
