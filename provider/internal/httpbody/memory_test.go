package httpbody

import (
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const megabyte = 1 << 20

func TestRequestsWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, start := NewBudget(megabyte), time.Now()
		first, small, second, third := budget.Open(t.Context()), budget.Open(t.Context()), budget.Open(t.Context()), budget.Open(t.Context())
		require.NoError(t, first.reserve(10*megabyte, -1), "one may overdraw")
		require.NoError(t, first.Repair(make([]byte, megabyte), func() {
			require.NoError(t, small.reserve(free, free))
			require.NoError(t, small.Repair([]byte(strings.Repeat("{", free)), func() {}))
		}))
		assert.Zero(t, time.Since(start))

		time.AfterFunc(time.Second, first.Close)
		require.NoError(t, second.reserve(megabyte, megabyte))
		assert.Equal(t, time.Second, time.Since(start))

		require.ErrorIs(t, third.reserve(megabyte, megabyte), ErrBusy)
		assert.Equal(t, time.Second+patience, time.Since(start))
		second.Close()
		third.Close()
		assert.Equal(t, NewBudget(megabyte).left, budget.left)
	})
}

// A slowBody gives 64 KiB every 10 ms.
type slowBody struct{ left int }

func (b *slowBody) Read(p []byte) (int, error) {
	time.Sleep(10 * time.Millisecond)
	n := min(len(p), b.left, 64<<10)
	if b.left -= n; n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func TestHalfReadBodiesLeaveRoomToFinish(t *testing.T) {
	for name, c := range map[string]struct{ size, declared, atLeast int }{
		"declared":           {megabyte, megabyte, 20},
		"of unknown length":  {megabyte, -1, 10},
		"large and declared": {3 * megabyte, 3 * megabyte, 4},
	} {
		synctest.Test(t, func(t *testing.T) {
			budget := NewBudget(64 * megabyte)
			var read atomic.Int32
			for range 60 {
				go func() {
					account, body := budget.Open(t.Context()), NewBuffer()
					defer account.Close()
					if body.Fill(&slowBody{c.size}, int64(c.declared), account) == nil {
						read.Add(1)
						<-t.Context().Done() // the upstream is slow to answer
					}
				}()
			}
			time.Sleep(patience / 2)
			assert.GreaterOrEqual(t, int(read.Load()), c.atLeast, name)
			assert.LessOrEqual(t, int(read.Load())*c.size*perByte, 64*megabyte, name)
		})
	}
}
