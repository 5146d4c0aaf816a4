package mw

import (
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
)

// seenResults recognizes a result that exactly repeats an earlier one. Few requests have such a
// result, so hashing is put off until some result matches no call.
type seenResults struct {
	pending []chain.Value // results that are not yet hashed, as appendResult lists them
	hashes  map[uint64]bool
}

var failed, succeeded, absent = chain.Value("1"), chain.Value("0"), chain.Value("null")

func (s *seenResults) add(t *chain.Turn) {
	tr := t.Transcript()
	if !tr.IsSession() {
		s.pending = appendResult(s.pending, t)
	} else if tr.ResultAhead(t.ID(), t.Facts().Seq) {
		// A session's turns are recycled, so their values have to be hashed at once.
		s.pending = appendResult(s.pending, t)
		s.hashPending()
	}
}

func (s *seenResults) has(t *chain.Turn) bool {
	s.hashPending()
	hash, _ := hashResult(appendResult(s.pending, t))
	return s.hashes[hash]
}

func (s *seenResults) hashPending() {
	for rest := s.pending; len(rest) > 0; {
		var hash uint64
		hash, rest = hashResult(rest)
		setKey(&s.hashes, hash, true)
	}
	clear(s.pending)
	s.pending = s.pending[:0]
}

// reset empties s, and reports whether it is small enough to go back into a pool.
func (s *seenResults) reset() bool {
	small := len(s.hashes)+cap(s.pending) <= maxPooledEntries
	clear(s.pending)
	clear(s.hashes)
	s.pending = s.pending[:0]
	return small
}

// appendResult appends the values that identify a result: its id or name, whether it failed, and each
// block's content. A nil marks the end.
func appendResult(values []chain.Value, t *chain.Turn) []chain.Value {
	key, outcome := t.ID(), succeeded
	if key == nil {
		key = t.Name()
	}
	if key == nil {
		key = absent
	}
	if t.Facts().Failed {
		outcome = failed
	}
	values = append(values, key, outcome)
	for b := range t.Blocks() {
		content := b.Text()
		if content == nil {
			content = b.Member("")
		}
		values = append(values, content)
	}
	return append(values, nil)
}

// hashResult hashes the first result in values, and returns the values after it.
func hashResult(values []chain.Value) (hash uint64, rest []chain.Value) {
	for ; values[0] != nil; values = values[1:] {
		hash = maphash.Comparable(seed, [2]uint64{hash, maphash.Bytes(seed, values[0])})
	}
	return hash, values[1:]
}
