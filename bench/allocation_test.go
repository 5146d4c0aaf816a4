//go:build !race

package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/bench/internal/workload"
)

func allocations(t *testing.T, f workload.Format, rounds int, damaged bool) float64 {
	t.Helper()
	return testing.AllocsPerRun(20, sanitizer(t, request(t, f, workload.Clean, rounds), f.Target, damaged))
}

func TestCleanRequestsAllocateAFixedAmount(t *testing.T) {
	for _, f := range workload.Formats {
		few, many := allocations(t, f, 5, false), allocations(t, f, 500, false)
		assert.InDelta(t, few, many, 1, f.Name) // the garbage collector may empty a pool once
		assert.LessOrEqual(t, many, 30.0, f.Name)
	}
}

func TestRewritingIDsDoesNotAllocateForEach(t *testing.T) {
	few, many := allocations(t, workload.Mistral, 5, true), allocations(t, workload.Mistral, 500, true)
	assert.InDelta(t, few, many, 6, "only the report may grow")
}
