package httpbody

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRequestsWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 1 << 20
		budget, start := NewBudget(size), time.Now()
		first, small, second, third := budget.Open(t.Context()), budget.Open(t.Context()), budget.Open(t.Context()), budget.Open(t.Context())
		require.NoError(t, first.TakeForBytes(10*size), "one may overdraw")
		require.NoError(t, small.TakeForBytes(1000))
		assert.Zero(t, time.Since(start))

		time.AfterFunc(time.Second, first.Close)
		require.NoError(t, second.TakeForBytes(size))
		assert.Equal(t, time.Second, time.Since(start))

		require.ErrorIs(t, third.TakeForBytes(size), ErrBusy)
		assert.Equal(t, time.Second+patience, time.Since(start))
		second.Close()
		third.Close()
		assert.Equal(t, int64(size), budget.left)
	})
}
