package mw

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCountsAgreeWithAMap(t *testing.T) {
	var table counts
	random := rand.New(rand.NewPCG(1, 2))
	for range 2 {
		want := make(map[uint64]uint32)
		for range 5000 {
			key := (1 + random.Uint64N(1000)) << random.UintN(8)
			require.Equal(t, want[key], *table.at(key))
			want[key]++
			*table.at(key)++
		}
		require.True(t, table.reset())
	}
}
