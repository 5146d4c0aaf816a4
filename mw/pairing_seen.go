package mw

import (
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
)

// seenResults recognizes exact duplicates. A request's values last to its end,
// so they are hashed only once a result goes unmatched.
type seenResults struct {
	pending []chain.Value // for each result: id or name, outcome, contents, nil
	digests map[uint64]struct{}
}

var failed, succeeded, absent = chain.Value("1"), chain.Value("0"), chain.Value("null")

func (s *seenResults) add(t *chain.Turn) {
	tr := t.Transcript()
	if !tr.IsSession() {
		s.pending = appendResult(s.pending, t)
	} else if tr.ResultAhead(t.ID(), t.Facts().Seq) {
		s.pending = appendResult(s.pending, t)
		s.settle()
	}
}

func (s *seenResults) has(t *chain.Turn) bool {
	s.settle()
	digest, _ := digestResult(appendResult(s.pending, t))
	_, ok := s.digests[digest]
	return ok
}

func (s *seenResults) settle() {
	if s.digests == nil {
		s.digests = make(map[uint64]struct{})
	}
	for rest := s.pending; len(rest) > 0; {
		var digest uint64
		digest, rest = digestResult(rest)
		s.digests[digest] = struct{}{}
	}
	clear(s.pending)
	s.pending = s.pending[:0]
}

func (s *seenResults) reset() bool {
	small := len(s.digests)+cap(s.pending) <= maxPooledEntries
	clear(s.pending)
	clear(s.digests)
	s.pending = s.pending[:0]
	return small
}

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

func digestResult(values []chain.Value) (digest uint64, rest []chain.Value) {
	for ; values[0] != nil; values = values[1:] {
		digest = maphash.Comparable(seed, [2]uint64{digest, maphash.Bytes(seed, values[0])})
	}
	return digest, values[1:]
}
