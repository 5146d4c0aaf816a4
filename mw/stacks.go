package mw

import (
	"bytes"
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
)

var seed = maphash.MakeSeed()

// keyOf hashes an id or name. The seed is secret and 64 bits do not collide by
// chance, so keys stand for the strings themselves.
func keyOf(v chain.Value) uint64 { return maphash.Bytes(seed, bytes.TrimSpace(v.Bytes())) }

// maxPooledEntries keeps the tables of one huge transcript from being kept.
const maxPooledEntries = 1 << 17

// stacks is a stack for each key, in one slice. Pushing each turn's calls in
// reverse leaves the first call of the nearest turn on top.
type stacks[T any] struct {
	top   map[uint64]int32
	items []stacked[T]
}

type stacked[T any] struct {
	value T
	below int32 // an index plus one
}

func (s *stacks[T]) empty() bool { return len(s.top) == 0 }

func (s *stacks[T]) push(key uint64, v T) {
	if s.top == nil {
		s.top = make(map[uint64]int32)
	}
	if s.empty() {
		s.items = s.items[:0]
	}
	s.items = append(s.items, stacked[T]{v, s.top[key]})
	s.top[key] = int32(len(s.items))
}

func (s *stacks[T]) pop(key uint64) (v T, ok bool) {
	top, ok := s.top[key]
	if !ok {
		return v, false
	}
	item := s.items[top-1]
	if item.below == 0 {
		delete(s.top, key)
	} else {
		s.top[key] = item.below
	}
	return item.value, true
}

// reset empties s, and reports whether it is small enough to keep.
func (s *stacks[T]) reset() bool {
	clear(s.top)
	return cap(s.items) <= maxPooledEntries
}
