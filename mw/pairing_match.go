package mw

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// A call is filed in pairer.open under several keys. These offsets are added to the hash
// of a name or id, so that the kinds of key do not collide.
const (
	anyCallOfTool    = 1 // found by a result that has only a name
	idlessCallOfTool = 2 // found by a result that has an id, although the call has none
	callWithStandIn  = 3 // found only if no unanswered call matches
)

// idAndNameKey tells apart calls that have the same id but are to different tools.
func idAndNameKey(id, name chain.Value) uint64 { return keyOf(id) + 31*keyOf(name) }

// idOrName returns what identifies the call that a result answers.
func (s *pairer) idOrName(result *chain.Turn) chain.Value {
	if s.ByName && result.ID().Blank() {
		return result.Name()
	}
	return result.ID()
}

func (s *pairer) resultKey(result *chain.Turn) uint64 { return keyOf(s.idOrName(result)) }

// findCall returns the call that the result t answers, or the zero slotRef. If isExact is set, the two agree in all
// that the target compares.
func (s *pairer) findCall(t *chain.Turn) (ref slotRef, isExact bool) {
	if r := s.current; r != nil {
		// Nearly every result answers the first open call before it, which needs no index.
		if slot := r.firstOpen(); slot != nil && !slot.answered {
			if isExact = s.repeats(t, slot.call); isExact || s.answersByName(t, slot.call) {
				return slotRef{r, r.cursor}, isExact
			}
		}
		s.indexCalls(r, false)
	}
	switch {
	case t.ID().Blank():
		ref = s.popOpen(keyOf(t.Name()) + anyCallOfTool)
	case s.ByName:
		ref = s.popOpen(idAndNameKey(t.ID(), t.Name()), keyOf(t.Name())+idlessCallOfTool)
		if ref.round == nil && !s.seen.has(t) { // a duplicate must not take another tool's call
			ref = s.popOpen(keyOf(t.ID()))
		}
	default:
		ref = s.popOpen(keyOf(t.ID()))
	}
	if ref.round == nil {
		s.indexStandIns()
		ref = s.popOpen(s.resultKey(t) + callWithStandIn)
	}
	return ref, false
}

// repeats reports whether the result t has the id of call, and its name too if that counts.
func (s *pairer) repeats(t *chain.Turn, call *chain.Block) bool {
	id := t.ID()
	return bytes.Equal(id, call.ID()) && !id.Blank() && (!s.ByName || bytes.Equal(t.Name(), call.Name()))
}

// answersByName reports whether the result t fits call, although an id is missing.
func (s *pairer) answersByName(t *chain.Turn, call *chain.Block) bool {
	return (t.ID().Blank() || s.ByName && call.ID().Blank()) && namesAgree(t.Name(), call.Name())
}

// namesAgree reports whether two tool names are equal, or one of them is missing.
func namesAgree(a, b chain.Value) bool { return a.Blank() || b.Blank() || sameString(a, b) }

// popOpen tries the keys in order, and returns the nearest open call that it finds.
func (s *pairer) popOpen(keys ...uint64) slotRef {
	for _, key := range keys {
		for ref, ok := s.open.pop(key); ok; ref, ok = s.open.pop(key) {
			if !ref.slot().closed {
				return ref
			}
		}
	}
	return slotRef{}
}

// indexCalls adds the unanswered calls of r to s.open. With onlyAwaited it leaves out the
// calls for which the rest of the input has no result.
func (s *pairer) indexCalls(r *round, onlyAwaited bool) {
	for i := len(r.slots) - 1; i >= r.indexed; i-- {
		ref, call := slotRef{r, i}, r.slots[i].call
		if r.slots[i].closed || r.slots[i].answered || onlyAwaited && !s.resultAhead(call) {
			continue
		}
		r.referenced = true
		if !call.ID().Blank() {
			s.open.push(keyOf(call.ID()), ref)
		} else if s.ByName {
			s.open.push(keyOf(call.Name())+idlessCallOfTool, ref)
		}
		if s.ByName {
			s.open.push(idAndNameKey(call.ID(), call.Name()), ref)
			s.open.push(keyOf(call.Name())+anyCallOfTool, ref)
		}
	}
	r.indexed = len(r.slots)
}
