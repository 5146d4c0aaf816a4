package readahead

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBuffersArriveInOrderUntilFillFails(t *testing.T) {
	broken := errors.New("broken")
	q := Start(100, 1, func(i int, buffer []int) error {
		if buffer[0] = i; i == 50 {
			return broken
		}
		return nil
	})
	defer q.Stop()
	for i := range 50 {
		buffer, err := q.Next()
		require.NoError(t, err)
		require.Equal(t, []int{i}, buffer)
	}
	_, err := q.Next()
	require.ErrorIs(t, err, broken)
}

func TestStopEndsTheFilling(t *testing.T) {
	filled := 0
	q := Start(1000, 1, func(int, []byte) error { filled++; return nil })
	q.Stop()
	require.LessOrEqual(t, filled, depth)
}

func TestAPanicBecomesAnError(t *testing.T) {
	q := Start(1, 1, func(int, []byte) error { panic("boom") })
	defer q.Stop()
	_, err := q.Next()
	require.ErrorContains(t, err, "boom")
}
