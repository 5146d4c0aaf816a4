package provider

import (
	"context"
	"hash/maphash"
	"sync"

	"github.com/turnwash/turnwash/chain"
)

var digestSeed = maphash.MakeSeed()

// A historyDigest has, for each message, a hash of the conversation up to and including it.
type historyDigest []uint64

// upTo returns the hash of the conversation up to a message. For a place before the first message that is
// not a system message, it returns that first message's hash.
func (h historyDigest) upTo(message int32) uint64 {
	for _, sum := range h[min(max(int(message), 0), len(h)):] {
		if sum != 0 {
			return sum
		}
	}
	return h[len(h)-1]
}

// loggedChanges remembers hashes of the changes that were logged lately. When recent is full it replaces
// older. So a change that keeps coming stays known, and any other is forgotten after two such turnovers.
type loggedChanges struct {
	mu            sync.Mutex
	recent, older map[uint64]struct{}
}

const generationSize = 1 << 15

// isNotable reports whether a change deserves a line at level Info.
func isNotable(c chain.Change) bool { return c.Fault || c.Cut > 0 }

// note remembers the notable changes of a report, and reports whether any of them is new for its
// conversation. Only a transport's reports identify their conversation, so any other report counts as new.
func (l *loggedChanges) note(ctx context.Context, r *Report) (isNew bool) {
	type identity struct {
		tenant, provider, model, rule, problem string
		history                                uint64
		block                                  int32
	}
	if len(r.history) == 0 {
		return true
	}
	tenant, _ := ctx.Value(tenantKey{}).(string)
	alike := make(map[uint64]uint64) // counts identical changes, so that a further one is new
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := max(len(r.Changes)-generationSize, 0); i < len(r.Changes); i++ {
		if c := &r.Changes[i]; isNotable(*c) {
			id := identity{tenant, r.Target.Provider, r.Target.Model, c.Rule, c.Problem, r.history.upTo(c.Message), c.Block}
			key := maphash.Comparable(digestSeed, id)
			alike[key]++
			isNew = l.add(key+alike[key]) || isNew
		}
	}
	return isNew
}

func (l *loggedChanges) add(key uint64) (isNew bool) {
	if _, ok := l.recent[key]; ok {
		return false
	}
	_, isOld := l.older[key]
	if l.recent == nil || len(l.recent) == generationSize {
		l.recent, l.older = make(map[uint64]struct{}), l.recent
	}
	l.recent[key] = struct{}{}
	return !isOld
}
