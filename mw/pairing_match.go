package mw

import (
	"bytes"
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// The same name is two keys: of the calls that a result without an id may
// answer, and of the calls without an id.
const anyCall, idlessCall = 1, 2

// standInOnly marks the key of a call that has a stand-in, and so gets a result
// only if no unanswered call takes it.
const standInOnly = 3

// match finds the call that a result answers.
func (s *pairer) match(t *chain.Turn) slotRef {
	if r := s.current; r != nil {
		// Nearly every result answers the first open call before it.
		if i := r.firstOpen(); i < len(r.slots) && !r.slots[i].answered && s.answers(t, r.slots[i].call) {
			return slotRef{r, i}
		}
		s.index(r, false)
	}
	var ref slotRef
	switch {
	case t.ID().Blank():
		ref = s.popOpen(keyOf(t.Name()) + anyCall)
	case s.ByName:
		ref = s.popOpen(namedKey(t.ID(), t.Name()), keyOf(t.Name())+idlessCall)
		if ref.round == nil && !s.seen.has(t) {
			ref = s.popOpen(keyOf(t.ID()))
		}
	default:
		ref = s.popOpen(keyOf(t.ID()))
	}
	if ref.round == nil {
		s.indexStandIns()
		ref = s.popOpen(keyOf(s.idOrName(t)) + standInOnly)
	}
	return ref
}

func (s *pairer) idOrName(result *chain.Turn) chain.Value {
	if s.ByName && result.ID().Blank() {
		return result.Name()
	}
	return result.ID()
}

// indexStandIns lets real results find the latest stand-ins, the first on top.
func (s *pairer) indexStandIns() {
	for _, ref := range slices.Backward(s.standIns) {
		if slot := ref.slot(); !slot.closed {
			s.waiting.push(keyOf(s.idOrName(slot.result))+standInOnly, ref)
		}
	}
	s.standIns = s.standIns[:0]
}

func (s *pairer) answers(t *chain.Turn, call *chain.Block) bool {
	id, callID := t.ID(), call.ID()
	if !id.Blank() && (!callID.Blank() || !s.ByName) {
		return bytes.Equal(id, callID) && (!s.ByName || bytes.Equal(t.Name(), call.Name()))
	}
	return mayNameOneTool(t.Name(), call.Name())
}

func mayNameOneTool(a, b chain.Value) bool {
	return a.Blank() || b.Blank() || bytes.Equal(a.Bytes(), b.Bytes())
}

// namedKey tells apart calls to different tools that have one id.
func namedKey(id, name chain.Value) uint64 { return keyOf(id) + 31*keyOf(name) }

// popOpen returns the first open call under the first key that has one.
func (s *pairer) popOpen(keys ...uint64) slotRef {
	for _, key := range keys {
		for ref, ok := s.waiting.pop(key); ok; ref, ok = s.waiting.pop(key) {
			if !ref.slot().closed {
				return ref
			}
		}
	}
	return slotRef{}
}

// index lets results find the open calls of r out of order. With onlyAwaited it
// leaves out the calls that no result can come for.
func (s *pairer) index(r *round, onlyAwaited bool) {
	for i := len(r.slots) - 1; i >= r.indexed; i-- {
		slot := &r.slots[i]
		if slot.closed || slot.answered || onlyAwaited && !s.resultAhead(slot.call) {
			continue
		}
		r.referenced = true
		if id := slot.call.ID(); !id.Blank() {
			s.waiting.push(keyOf(id), slotRef{r, i})
		} else if s.ByName {
			s.waiting.push(keyOf(slot.call.Name())+idlessCall, slotRef{r, i})
		}
		if s.ByName {
			s.waiting.push(namedKey(slot.call.ID(), slot.call.Name()), slotRef{r, i})
			s.waiting.push(keyOf(slot.call.Name())+anyCall, slotRef{r, i})
		}
	}
	r.indexed = len(r.slots)
}

func (s *pairer) resultAhead(call *chain.Block) bool {
	return s.tr.ResultAhead(call.ID(), s.seq-1) || s.ByName && s.tr.ResultAhead(call.Name(), s.seq-1)
}

// awaited reports whether a result may still come for r.
func (s *pairer) awaited(r *round) bool {
	for i := r.firstOpen(); i < len(r.slots); i = r.firstOpen() {
		if s.resultAhead(r.slots[i].call) {
			return true
		}
		r.slots[i].closed = true
	}
	return false
}

// noToolName matches what a client that has lost the tool's name writes in its place: a word
// for none, or a call's id, which has a number after a usual prefix, or digits among letters.
var noToolName = lazyRegexp(`(?i)^(unknown(_tool|_function)?|tool|function|` +
	`(call|toolu|tooluse|fc)[_-]([a-z\d]{16,}|[a-z]*\d[a-z\d]*))$|\d[a-z]+\d+[a-z]+\d|\d{5}`)

// loneCall returns the slot of the one call that is left of r, if strays is one result that
// may answer it, and else -1.
func (r *round) loneCall(strays []*chain.Turn) int {
	if len(strays) != 1 {
		return -1
	}
	isOpen := func(slot slot) bool { return !slot.answered && !slot.call.Async() }
	i := slices.IndexFunc(r.slots, isOpen)
	if i < 0 || slices.ContainsFunc(r.slots[i+1:], isOpen) || !strays[0].MayAnswer(r.slots[i].call) {
		return -1
	}
	name := strays[0].Name()
	if name.Blank() {
		name = strays[0].Member("name") // optional in some formats
	}
	if !mayNameOneTool(name, r.slots[i].call.Name()) && !noToolName().Match(name.Bytes()) {
		return -1
	}
	return i
}

// lastResort makes a pair of the one call and the one result that are left of a round.
func (s *pairer) lastResort(r *round) {
	i := r.loneCall(r.strays)
	if i < 0 {
		return
	}
	t := r.strays[0]
	s.answer(slotRef{r, i}, t)
	r.arrived = slices.Insert(r.arrived[:len(r.arrived)-1], r.strayAt, t)
	r.strays, r.unsorted = nil, true
}

// answer makes t the result of a call.
func (s *pairer) answer(ref slotRef, t *chain.Turn) {
	r, slot := ref.round, ref.slot()
	if slot.result != nil {
		slot.result.Drop("the real result came after this stand-in; drop the stand-in")
		r.disturbed = true
	}
	r.unsorted = r.unsorted || ref.index < r.latest
	r.arrived, r.latest = append(r.arrived, t), max(r.latest, ref.index)
	slot.result, slot.answered, slot.closed = t, true, true
	t.Pair(slot.call)

	if !s.OptionalIDs && !s.Stored && !bytes.Equal(t.ID(), slot.call.ID()) && !bytes.Equal(t.ID().Bytes(), slot.call.ID().Bytes()) {
		t.SetID(slot.call.ID(), "the result's id is not quite its call's; copy that")
	}
	if name := slot.call.Name; s.ByName && !s.Stored && !bytes.Equal(t.Name().Bytes(), name().Bytes()) && (s.InOrder || t.Name().Blank() || name().Blank()) {
		const reason = "a call and its result do not name the same tool; copy the name"
		if !name().Blank() {
			t.SetName(slot.call.Name(), reason)
		} else {
			slot.call.SetName(t.Name(), reason)
		}
	}
	if s.isStandIn(t) && !s.Anywhere && !s.idOrName(t).Blank() && s.tr.ResultAhead(s.idOrName(t), s.seq) {
		// It stays only until a real result turns up.
		slot.closed, r.cursor, r.referenced = false, min(r.cursor, ref.index), true
		s.standIns = append(s.standIns, ref)
	}
}
