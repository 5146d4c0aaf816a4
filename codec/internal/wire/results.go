package wire

import (
	"bytes"
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
)

var seed = maphash.MakeSeed()

// Results is the index behind [chain.Transcript.ResultAhead]. It records the position of the last
// result for each id. It stores only 32-bit hashes of the ids, since a collision merely makes a
// rule wait longer for a result. The zero value is empty.
type Results struct {
	last map[uint32]int32
}

func resultKey(key chain.Value) uint32 {
	return uint32(maphash.Bytes(seed, bytes.TrimSpace(key.Bytes())))
}

// Add records a result at a position. Positions must be added in ascending order.
func (r *Results) Add(key chain.Value, position int) {
	if r.last == nil {
		r.last = make(map[uint32]int32)
	}
	r.last[resultKey(key)] = int32(position)
}

// After reports whether a result with this key may come after the position.
func (r *Results) After(key chain.Value, position int) bool {
	last, ok := r.last[resultKey(key)]
	return ok && int(last) > position
}

// Reset empties the index.
func (r *Results) Reset() { clear(r.last) }
