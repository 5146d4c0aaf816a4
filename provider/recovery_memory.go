package provider

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// generationSize bounds the memory of refusals at twice this many digests, about 2 MB.
const generationSize = 1 << 15

// refusals holds digests of the signatures and item ids that were refused. When a
// generation is full the one before it is forgotten, but for those still in use.
type refusals struct {
	mu                sync.Mutex
	current, previous map[uint64]struct{}
}

var digestSeed = maphash.MakeSeed()

// appendDigests appends what identifies the reasoning of t.
func appendDigests(digests []uint64, t *chain.Turn) []uint64 {
	for b := range t.Blocks() {
		// Every conversation has the same dummy.
		if signature := b.Signature(); !signature.Blank() && !signature.Is(mw.DummySignature) {
			digests = append(digests, maphash.Bytes(digestSeed, signature))
		} else if itemID := b.Message().Member("id"); !itemID.Blank() {
			digests = append(digests, maphash.Bytes(digestSeed, itemID))
		}
	}
	return digests
}

func (r *refusals) add(digests []uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, digest := range digests {
		r.keep(digest)
	}
}

func (r *refusals) keep(digest uint64) {
	if r.current == nil || len(r.current) >= generationSize {
		r.previous, r.current = r.current, make(map[uint64]struct{})
	}
	r.current[digest] = struct{}{}
}

func (r *refusals) has(digest uint64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, ok := r.current[digest]; ok {
		return true
	}
	_, ok := r.previous[digest]
	if ok {
		r.keep(digest)
	}
	return ok
}

// rules returns the rule that leaves out what was refused, or none if nothing was.
func (r *refusals) rules(x *exchange) []chain.Rule {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil {
		return nil
	}
	var digests []uint64
	return []chain.Rule{x.recoveryRule(func(t *chain.Turn) bool {
		digests = appendDigests(digests[:0], t)
		return slices.ContainsFunc(digests, r.has)
	})}
}
