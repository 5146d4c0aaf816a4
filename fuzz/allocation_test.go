package fuzz

import (
	"runtime/metrics"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// requireLinear fails if work allocates more than a fixed amount and so much for each byte
// of its input. That is all it ever allocates, so far more than it holds at once.
func requireLinear(t *testing.T, input []byte, fixed uint64, work func()) {
	t.Helper()
	const perByte = 2000
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	work()
	metrics.Read(sample)
	require.LessOrEqual(t, sample[0].Value.Uint64()-before, fixed+perByte*uint64(len(input)), "bytes allocated for %d of input", len(input))
}

// fixedCost covers pools that are empty, and a preset that is not cached yet.
const fixedCost = 8 << 20

// fewPixels keeps images within that. What decoding may cost has limits of its own.
var fewPixels = provider.WithImagePixels(1 << 16)
