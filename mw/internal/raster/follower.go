package raster

import (
	"sync"

	"github.com/turnwash/turnwash/mw/internal/baseline"
)

// A follower encodes the complete rows of a canvas on other goroutines, while the rest is being drawn.
type follower struct {
	newEncoder func() *baseline.Encoder
	rows       int // handed to the encoder so far
	running    sync.WaitGroup

	mu       sync.Mutex // held while encoding
	encoder  *baseline.Encoder
	panicked any
}

// restart forgets what has been encoded.
func (f *follower) restart() {
	f.wait()
	f.encoder, f.rows = f.newEncoder(), 0
}

// advance says that the given number of rows, from the top, will not change again.
func (f *follower) advance(rows int) {
	const worthAGoroutine = 64
	if rows < f.rows+worthAGoroutine {
		return
	}
	f.rows = rows
	f.running.Go(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		defer func() {
			if failure := recover(); failure != nil {
				f.panicked = failure
			}
		}()
		f.encoder.Advance(rows)
	})
}

// wait returns the encoder once it is idle. If it panicked, wait panics too, where the caller can recover.
func (f *follower) wait() *baseline.Encoder {
	f.running.Wait()
	if f.panicked != nil {
		panic(f.panicked)
	}
	return f.encoder
}
