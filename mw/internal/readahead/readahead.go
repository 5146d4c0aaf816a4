// Package readahead lets the two halves of an image decoder run at the same time. One
// goroutine decompresses into a few buffers, while the caller turns earlier ones into pixels.
package readahead

import (
	"errors"
	"fmt"
)

// depth is the number of buffers. With several, a short pause on one side does not stall the other.
const depth = 6

// A Queue hands out buffers in the order in which they were filled.
type Queue[T any] struct {
	filled, free chan []T
	current      []T
	err          error // why filled was closed
}

// Start calls fill count times on a new goroutine, each time with a buffer of the given size.
// Buffers are reused without being cleared. The caller must call [Queue.Stop].
func Start[T any](count, size int, fill func(i int, buffer []T) error) *Queue[T] {
	q := &Queue[T]{filled: make(chan []T, depth), free: make(chan []T, depth)}
	go q.fillAll(count, size, fill)
	return q
}

func (q *Queue[T]) fillAll(count, size int, fill func(int, []T) error) {
	defer close(q.filled)
	defer func() {
		if failure := recover(); failure != nil { // the caller cannot recover on this goroutine
			q.err = fmt.Errorf("decoding panicked: %v", failure)
		}
	}()
	for i := range count {
		var buffer []T
		if i < depth {
			buffer = make([]T, size)
		} else if buffer = <-q.free; buffer == nil {
			break
		}
		if q.err = fill(i, buffer); q.err != nil {
			return
		}
		q.filled <- buffer
	}
	q.err = errors.New("no buffer is left")
}

// Next returns the next buffer, which is valid until the following call, or the error from fill.
func (q *Queue[T]) Next() ([]T, error) {
	if q.current != nil {
		q.free <- q.current
	}
	if q.current = <-q.filled; q.current == nil {
		return nil, q.err
	}
	return q.current, nil
}

// Stop ends the goroutine and waits for it.
func (q *Queue[T]) Stop() {
	close(q.free)
	for range q.filled {
	}
}
