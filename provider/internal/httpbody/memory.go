package httpbody

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/turnwash/turnwash/internal/limits"
)

// ErrBusy says that a request waited too long for memory.
var ErrBusy = errors.New("the memory budget stayed spent")

const (
	// patience is how long one request waits for memory in all.
	patience = time.Minute
	// free is how much a request may use without drawing on the budget, so that a small request never waits.
	free = 256 << 10
	// The estimated memory for each byte and each JSON object of a body. A byte is held twice, as received
	// and as sent, in buffers with spare room. An object becomes index nodes, a turn or block, and perhaps
	// changes.
	perByte, perObject = 3, 600
)

// A Budget shares a number of bytes among the requests in flight. It is safe for concurrent use. A nil
// Budget has no limit.
type Budget struct {
	mu    sync.Mutex
	left  int64
	freed chan struct{} // closed and replaced when memory comes back
	// One request at a time may take more than is left. Otherwise requests that have each read part of their
	// body would deadlock, and a request larger than the whole budget would wait for ever.
	overdrawn *Account
}

// NewBudget returns a budget of this many bytes. If bytes is not positive it returns nil, which means no
// limit.
func NewBudget(bytes int64) *Budget {
	if bytes <= 0 {
		return nil
	}
	return &Budget{left: bytes, freed: make(chan struct{})}
}

// An Account records how much of a budget one request has taken. Use it from one goroutine. It is nil if
// there is no limit.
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

// TakeForBytes takes the memory for n more bytes of a body, and waits if the budget is spent.
func (a *Account) TakeForBytes(n int) error { return a.take(int64(n) * perByte) }

// TakeForValues takes the memory that parsing a whole body will need, and waits if the budget is spent.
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

// try takes n bytes and returns nil. If it cannot, it returns a channel that is closed when memory is freed.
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
