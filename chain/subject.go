package chain

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// A subject is the tool call that a change is about. The zero value means no call. An edit that
// overwrites or removes the id must get the subject before it does so.
type subject struct{ id, tool Value }

// subject returns the tool call that e belongs to. The element may be the call itself, its result,
// or a block of its result.
func (e *element) subject() subject {
	switch {
	case e.turn == nil || !e.tr.isHeard():
		return subject{}
	case e.kind&(Call|ServerCall|ServerResult) != 0:
		return subject{e.field(FieldID), e.field(FieldName)}
	case e.turn.Role() == Result:
		return e.turn.answeredCall()
	}
	return subject{}
}

// answeredCall returns the id and the tool of the call that the result t answers. The tool is nil
// if the call cannot be found.
func (t *Turn) answeredCall() subject {
	about := subject{t.ID(), t.Name()}
	if !about.tool.Blank() {
		return about
	}
	call := t.call
	if call == nil && !t.tr.IsSession() { // a session's earlier calls have been recycled
		call = t.tr.callBefore(t)
	}
	if call != nil {
		about.tool = call.Name()
	}
	return about
}

// callBefore finds the call for a result that is not paired yet: the nearest earlier call with the
// same id, or nil. Unlike [Turn.Tool], it does not parse the request again.
func (tr *Transcript) callBefore(result *Turn) *Block {
	const farthest = 256 // calls to search back, so that many orphaned results do not take quadratic time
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
	end, _ := slices.BinarySearchFunc(tr.calls, result.place.Offset, func(b *Block, offset int64) int {
		return cmp.Compare(b.place.Offset, offset)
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

// copyName sets dst to a copy of the string v for a report, cut to longestName bytes. It sets "" if
// v is not a string, since an object or array might hold text of the conversation. The copies share
// buffers, so that a report does not allocate for each change.
func (tr *Transcript) copyName(dst *string, v Value) {
	switch {
	case !v.IsString():
		*dst = ""
	case len(v) > longestName+len(`""`):
		*dst = strings.ToValidUTF8(string(v[1:][:longestName]), "") + "…"
	default:
		if name := v.Bytes(); *dst != string(name) {
			*dst = tr.keep(name)
		}
	}
}

func (tr *Transcript) keep(name []byte) string {
	const smallestBuffer, largestBuffer = 512, 32 << 10
	if tr.names.Cap()-tr.names.Len() < len(name) {
		size := min(max(len(tr.Input())/8, 2*tr.names.Cap(), smallestBuffer), largestBuffer)
		tr.names.Reset()
		tr.names.Grow(size)
	}
	start := tr.names.Len()
	tr.names.Write(name)
	return tr.names.String()[start:]
}
