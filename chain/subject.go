package chain

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// A subject is the tool call that a change is about. The zero value is none. An edit
// that overwrites or removes the id takes its subject first.
type subject struct{ id, tool Value }

// subject returns the call that e is, answers, or is part of the answer to.
func (e *element) subject() subject {
	switch {
	case e.turn == nil || e.tr.source.OnChange == nil:
		return subject{}
	case e.kind&(Call|ServerCall|ServerResult) != 0:
		return subject{e.field(FieldID), e.field(FieldName)}
	case e.turn.Role() == Result:
		return e.turn.answered()
	}
	return subject{}
}

// answered returns the call that the result t answers, as far as that is known.
func (t *Turn) answered() subject {
	about := subject{t.ID(), t.Name()}
	if !about.tool.Blank() {
		return about
	}
	call := t.call
	if call == nil && !t.tr.IsSession() { // a session's calls are gone by now
		call = t.tr.callBefore(t)
	}
	if call != nil {
		about.tool = call.Name()
	}
	return about
}

// callBefore returns the nearest earlier call with the id of a result that is not paired
// yet, or nil. Unlike [Turn.Tool] it does not parse the request again.
func (tr *Transcript) callBefore(result *Turn) *Block {
	const farthest = 256 // so that many orphans cost no quadratic time
	id := result.ID()
	if id.Blank() || len(id) > longestName {
		return nil
	}
	if !tr.callsListed {
		tr.calls, tr.callsListed = tr.calls[:0], true
		for b := range tr.pool.blocks.all() {
			if b.kind == Call {
				tr.calls = append(tr.calls, b)
			}
		}
	}
	end, _ := slices.BinarySearchFunc(tr.calls, result.origin.Place.Offset, func(b *Block, offset int64) int {
		return cmp.Compare(b.origin.Place.Offset, offset)
	})
	for _, b := range slices.Backward(tr.calls[max(end-farthest, 0):end]) {
		if bytes.Equal(b.ID(), id) {
			return b
		}
	}
	return nil
}

// longestName bounds an id or a tool's name in a report, in bytes.
const longestName = 128

// keepName returns a copy of the string v for a report, cut short if need be. Any other
// value might hold text, and gives "". The copies share buffers, so that a report does not
// allocate for each change.
func (tr *Transcript) keepName(v Value) string {
	const smallestBuffer, largestBuffer = 512, 64 << 10
	if !v.IsString() {
		return ""
	}
	if len(v) > longestName+len(`""`) {
		return strings.ToValidUTF8(string(v[1:][:longestName]), "") + "…"
	}
	name := v.Bytes()
	if tr.names.Cap()-tr.names.Len() < len(name) {
		size := min(max(len(tr.Input())/8, 2*tr.names.Cap(), smallestBuffer), largestBuffer)
		tr.names.Reset()
		tr.names.Grow(size)
	}
	start := tr.names.Len()
	tr.names.Write(name)
	return tr.names.String()[start:]
}
