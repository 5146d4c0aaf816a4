package httpbody

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/turnwash/turnwash/internal/limits"
)

// ErrBusy says that no memory came free in time.
var ErrBusy = errors.New("the memory budget stayed spent")

const (
	// patience is how long one request waits for memory in all.
	patience = time.Minute
	// free is what a request may take without asking, so that a small one never waits.
	free = 256 << 10
	// A byte is held as it came and as it is sent, in buffers that have room to spare, and
	// an object becomes nodes, a turn or block, and perhaps changes.
	perByte, perObject = 3, 600
)

// A Budget is safe for concurrent use. A nil one has no limit.
type Budget struct {
	mu    sync.Mutex
	left  int64
	freed chan struct{} // closed and replaced when memory comes back
	// One request at a time may overdraw. Otherwise those that have each read a part
	// would wait for each other, and one larger than the budget for ever.
	overdrawn *Account
}

// NewBudget returns a budget of so many bytes, or nil for none.
func NewBudget(bytes int64) *Budget {
	if bytes <= 0 {
		return nil
	}
	return &Budget{left: bytes, freed: make(chan struct{})}
}

// An Account is what one request has taken. It is for one goroutine, and nil if there is no limit.
type Account struct {
	budget      *Budget
	ctx         context.Context
	used, taken int64
	waited      time.Duration
}

// Open starts an account, which must be closed.
func (b *Budget) Open(ctx context.Context) *Account {
	if b == nil {
		return nil
	}
	return &Account{budget: b, ctx: ctx}
}

// TakeForBytes takes what n more bytes of a body will cost.
func (a *Account) TakeForBytes(n int) error { return a.take(int64(n) * perByte) }

// TakeForValues takes what the values of a whole body will cost besides its bytes.
func (a *Account) TakeForValues(body []byte) error {
	if a == nil {
		return nil
	}
	return a.take(int64(min(bytes.Count(body, []byte("{")), limits.Blocks)) * perObject)
}

func (a *Account) take(n int64) error {
	if a == nil {
		return nil
	}
	a.used += n
	for a.used > a.taken+free {
		freed := a.try(a.used - a.taken - free)
		if freed == nil {
			break
		}
		began := time.Now()
		select {
		case <-freed:
			a.waited += time.Since(began)
		case <-a.ctx.Done():
			return a.ctx.Err()
		case <-time.After(patience - a.waited):
			return ErrBusy
		}
	}
	return nil
}

// try takes n, or else returns what to wait for.
func (a *Account) try(n int64) <-chan struct{} {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if n > b.left {
		if b.overdrawn != nil && b.overdrawn != a {
			return b.freed
		}
		b.overdrawn = a
	}
	b.left, a.taken = b.left-n, a.taken+n
	return nil
}

// Close gives back all that was taken.
func (a *Account) Close() {
	if a == nil || a.taken == 0 {
		return
	}
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.left, a.taken = b.left+a.taken, 0
	if b.overdrawn == a || b.left >= 0 {
		b.overdrawn = nil
	}
	close(b.freed)
	b.freed = make(chan struct{})
}
