package provider

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRefusalsAreBoundedAndKeepWhatIsInUse(t *testing.T) {
	const inUse, idle, last = 0, 1, 5 * generationSize
	var r refusals
	for digest := range uint64(last + 1) {
		r.add([]uint64{digest})
		if digest%1000 == 0 {
			require.True(t, r.has(inUse))
			require.LessOrEqual(t, len(r.current)+len(r.previous), 2*generationSize)
		}
	}
	assert.True(t, r.has(last))
	assert.False(t, r.has(idle))
}
