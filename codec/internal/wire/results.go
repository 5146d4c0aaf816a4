package wire

import (
	"bytes"
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
)

var seed = maphash.MakeSeed()

// Results is the index behind [driver.Codec.ResultAhead]: where the last result
// for each id stands. A collision only makes a rule wait longer, so short
// hashes do. The zero value is empty.
type Results struct {
	last map[uint32]int32
}

func resultKey(key chain.Value) uint32 {
	return uint32(maphash.Bytes(seed, bytes.TrimSpace(key.Bytes())))
}

// Add notes a result at a position, which must not be lower than any before.
func (r *Results) Add(key chain.Value, position int) {
	if r.last == nil {
		r.last = make(map[uint32]int32)
	}
	r.last[resultKey(key)] = int32(position)
}

// After reports whether a result may stand after the position.
func (r *Results) After(key chain.Value, position int) bool {
	last, ok := r.last[resultKey(key)]
	return ok && int(last) > position
}

// Reset empties the index.
func (r *Results) Reset() { clear(r.last) }
