package httpbody

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/turnwash/turnwash/internal/limits"
)

// ErrBusy says that a request waited too long for memory.
var ErrBusy = errors.New("the memory budget stayed spent")

const (
	// patience is how long one request waits for memory, at each point where it may have to.
	patience = time.Minute
	// free is the size up to which a body does not draw on the budget, so that a small request never waits.
	free = 256 << 10
	// A body is held as received and as sent. While it is repaired, each JSON object becomes index nodes,
	// a turn or block, and perhaps changes.
	perByte, perObject = 2, 600
)

// A Budget shares a number of bytes among the requests in flight. It is safe for concurrent use. A nil
// Budget has no limit.
//
// Three quarters are for bodies. A request reserves room for its whole body before it reads on, so that
// half-read bodies cannot keep each other from finishing. The rest is for repairing, which is soon over.
type Budget struct {
	size    int64
	repairs *semaphore.Weighted

	mu    sync.Mutex
	left  int64         // for bodies
	freed chan struct{} // closed and replaced when memory comes back
	// One request at a time may take more than is left, or one larger than the budget would wait for ever.
	overdrawn *Account
}

// NewBudget returns a budget of this many bytes, or nil if bytes is not positive.
func NewBudget(bytes int64) *Budget {
	if bytes <= 0 {
		return nil
	}
	return &Budget{
		size: bytes, repairs: semaphore.NewWeighted(bytes / 4), left: bytes - bytes/4, freed: make(chan struct{}),
	}
}

// An Account records how much of a budget one request has taken. Use it from one goroutine. It is nil if
// there is no limit.
type Account struct {
	budget   *Budget
	ctx      context.Context
	reserved int64 // in bytes of body
	filled   int64 // the size of the bodies that have been read to their end
}

// Open starts an account, which must be closed.
func (b *Budget) Open(ctx context.Context) *Account {
	if b == nil {
		return nil
	}
	return &Account{budget: b, ctx: ctx}
}

// reserve makes sure that there is room for a body of which this many bytes have arrived. declared is its
// Content-Length, or negative if unknown.
//
// A client may declare a length that it never sends. So a large or unknown length first gets a deposit, and
// the rest once the client has filled that. Deposits leave half of the budget to the bodies that can finish.
func (a *Account) reserve(arrived, declared int64) error {
	if a == nil || arrived <= free || a.filled+arrived <= a.reserved {
		return nil
	}
	size, spare := max(a.budget.size/64, arrived), int64(0)
	switch isFirst := a.reserved <= a.filled; {
	case declared >= arrived && (declared <= size || !isFirst):
		size = declared
	case isFirst:
		spare = a.budget.size * 3 / 8
	default:
		size = 4 * arrived
	}
	timeout := time.After(patience)
	for {
		freed := a.resize(a.filled+size, spare)
		if freed == nil {
			return nil
		}
		select {
		case <-freed:
		case <-a.ctx.Done():
			return a.ctx.Err()
		case <-timeout:
			return ErrBusy
		}
	}
}

// settle gives back what was reserved beyond a body of this size, which has been read to its end.
func (a *Account) settle(size int64) {
	if a != nil && size > free {
		a.filled += size
		a.resize(min(a.filled, a.reserved), 0)
	}
}

// resize changes the reservation and returns nil, if that leaves spare bytes in the budget. Otherwise it
// returns a channel that is closed when memory is freed.
func (a *Account) resize(size, spare int64) <-chan struct{} {
	b, more := a.budget, (size-a.reserved)*perByte
	b.mu.Lock()
	defer b.mu.Unlock()
	if more > 0 && more+spare > b.left {
		if b.overdrawn != nil && b.overdrawn != a {
			return b.freed
		}
		b.overdrawn = a
	}
	b.left, a.reserved = b.left-more, size
	if more < 0 {
		if b.overdrawn == a && size == 0 || b.left >= b.size*3/8 {
			b.overdrawn = nil
		}
		close(b.freed)
		b.freed = make(chan struct{})
	}
	return nil
}

// Repair calls work once there is memory for parsing body.
func (a *Account) Repair(body []byte, work func()) error {
	if a != nil && len(body) > free {
		ctx, cancel := context.WithTimeoutCause(a.ctx, patience, ErrBusy)
		defer cancel()
		objects := int64(min(bytes.Count(body, []byte("{")), limits.Blocks))
		weight := min(int64(len(body))+objects*perObject, a.budget.size/4)
		if a.budget.repairs.Acquire(ctx, weight) != nil {
			return context.Cause(ctx)
		}
		defer a.budget.repairs.Release(weight)
	}
	work()
	return nil
}

// Close gives back all that was taken.
func (a *Account) Close() {
	if a != nil && a.reserved > 0 {
		a.resize(0, 0)
	}
}
