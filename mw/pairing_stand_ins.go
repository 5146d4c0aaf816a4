package mw

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// Aborted is the stand-in result that Codex writes.
const Aborted = "aborted"

// repairUnanswered gives each call without a result a stand-in, or else drops the call.
func (s *pairer) repairUnanswered(r *round) {
	var answered map[uint64]bool
	for i := range r.slots {
		slot := &r.slots[i]
		slot.closed = true
		if !slot.lacksResult() {
			continue
		}
		if answered == nil {
			answered = r.answeredCalls()
		}
		switch call := slot.call; {
		case call.Turn().Facts().Stop.Interrupted():
			s.dropUnlessStored(call, "the call of an interrupted turn never ran; drop it")
		case len(answered) > 0 && answered[maphash.Bytes(seed, call.Member(""))]:
			call.Drop("the call is an exact copy of an answered one; drop it")
		default:
			r.edited = true
			slot.result = call.StandIn(s.Texts.MissingResult, "the call has no result; add an error result")
			if slot.result == nil {
				s.dropUnlessStored(call, "the call has no result, and none can be made up; drop it")
			}
		}
	}
}

func (s *pairer) dropUnlessStored(call *chain.Block, reason string) {
	if !s.Stored {
		call.Drop(reason)
	}
}

// answeredCalls returns a hash of the JSON of each answered call that has an id.
func (r *round) answeredCalls() map[uint64]bool {
	calls := make(map[uint64]bool)
	for _, slot := range r.slots {
		if slot.answered && !slot.call.ID().Blank() {
			calls[maphash.Bytes(seed, slot.call.Member(""))] = true
		}
	}
	return calls
}

// attach stores t as the result that is sent with a call. If t is only a stand-in and the
// input has another result with its id, the call is reopened so that t can be replaced.
func (s *pairer) attach(ref slotRef, t *chain.Turn) {
	r, slot := ref.round, ref.slot()
	slot.result = t
	if s.isStandIn(t) && !s.Anywhere && !s.idOrName(t).Blank() && s.tr.ResultAhead(s.idOrName(t), s.seq) {
		slot.closed, r.cursor, r.referenced = false, min(r.cursor, ref.index), true
		s.standIns = append(s.standIns, ref)
	}
}

// indexStandIns adds the reopened calls to s.open, so that the earliest is found first.
func (s *pairer) indexStandIns() {
	for _, ref := range slices.Backward(s.standIns) {
		if slot := ref.slot(); !slot.closed {
			s.open.push(s.resultKey(slot.result)+callWithStandIn, ref)
		}
	}
	s.standIns = s.standIns[:0]
}

// isStandIn reports whether a result is a stand-in, written by this rule or by an agent.
func (s *pairer) isStandIn(t *chain.Turn) bool {
	// A stand-in is short, so most results are ruled out by their length alone. In a JSON result it is
	// wrapped, as in {"error":"..."}.
	const maxLength, maxWrapping = 256, 64
	b := t.First()
	if b == nil || b != t.Last() {
		return false
	}
	text := b.Text()
	wrapping := len(text) - len(s.standIn)
	if (wrapping == 0 || b.Kind() == chain.Data && wrapping < maxWrapping) && bytes.Contains(text, s.standIn) {
		return true
	}
	if !text.IsString() || len(text) > maxLength {
		return false
	}
	text = text[1 : len(text)-1]
	if s.StandIns != nil {
		return s.StandIns.Match(text)
	}
	return string(text) == Aborted || bytes.HasPrefix(text, []byte("[openclaw] missing tool result"))
}
