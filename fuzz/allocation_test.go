package fuzz

import (
	"runtime/metrics"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// requireLinear fails if work allocates more than fixed bytes plus 2,000 for each byte of input. It
// counts all allocations, which add up to far more than the peak memory.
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

// fixedCost allows for filling empty pools, and for building a chain that is not cached yet.
const fixedCost = 8 << 20

// fewPixels keeps the decoding of images within fixedCost. Larger images have their own limits.
var fewPixels = provider.WithImagePixels(1 << 16)
