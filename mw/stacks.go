package mw

import (
	"bytes"
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
)

var seed = maphash.MakeSeed()

// keyOf hashes an id or name, ignoring white space around it. The rules compare these keys instead of
// the strings: the seed is random, and 64 bits make a collision negligible.
func keyOf(v chain.Value) uint64 { return maphash.Bytes(seed, bytes.TrimSpace(v.Bytes())) }

// setKey sets a key of a map, and first makes the map if it is nil.
func setKey[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = make(map[K]V)
	}
	(*m)[key] = v
}

// maxPooledEntries is the size above which a table is not returned to its pool, so that one huge
// transcript does not hold memory for good.
const maxPooledEntries = 1 << 17

// stacks maps each key to a stack of values. All the stacks share one slice. Callers push the calls of
// each turn in reverse, so pop returns the first call of the nearest turn.
type stacks[T any] struct {
	top   map[uint64]int32 // for each key, the index of its top item, plus one
	items []stacked[T]
}

type stacked[T any] struct {
	value T
	below int32 // the index of the next item of its stack, plus one; zero at the bottom
}

func (s *stacks[T]) empty() bool { return len(s.top) == 0 }

func (s *stacks[T]) push(key uint64, v T) {
	if s.empty() {
		s.items = s.items[:0]
	}
	s.items = append(s.items, stacked[T]{v, s.top[key]})
	setKey(&s.top, key, int32(len(s.items)))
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

// reset empties s, and reports whether it is small enough to go back into a pool.
func (s *stacks[T]) reset() bool {
	clear(s.top)
	return cap(s.items) <= maxPooledEntries
}
