package mw

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

func (s *pairer) serveResult(t *chain.Turn) {
	if t.Facts().InAssistant {
		t.Separate("the result is in the assistant's own message; take it out")
	}
	if t.Facts().Standalone {
		s.leaveInPlace(t)
	} else if ref, isExact := s.findCall(t); ref.round != nil {
		s.serveMatched(t, ref, isExact)
	} else {
		s.serveUnmatched(t)
	}
}

// serveMatched pairs a result with its call, and moves it there if it is displaced.
func (s *pairer) serveMatched(t *chain.Turn, ref slotRef, isExact bool) {
	r, call := ref.round, ref.slot().call
	s.seen.add(t)
	s.pair(ref, t, isExact)
	s.noteRunning(t, call)
	late := r != s.current
	if late && (s.Anywhere || call.Async()) {
		s.leaveInPlace(t)
		return
	}
	r.arrived = append(r.arrived, t)
	s.attach(ref, t)
	if late {
		s.couldStay = s.enforced().Anywhere || s.enforced().TextFirst && s.adjoining == r
		s.tidy(s.couldStay, func() { t.Move("the result is apart from its call; move it back") })
		r.edited, s.resultGone = true, true
		s.sendReadyRounds()
	}
}

// serveUnmatched handles a result for which no unanswered call was found.
func (s *pairer) serveUnmatched(t *chain.Turn) {
	switch r, call := s.current, s.running[s.resultKey(t)]; {
	case call != nil: // a further result of a call that was still running
		t.Pair(call)
		s.seen.add(t)
		s.noteRunning(t, call)
		s.leaveInPlace(t)
	case s.seen.has(t):
		t.Drop("the result repeats an earlier one; drop it")
		s.resultGone, s.couldStay = true, false
	case s.tr.Stateful(): // the call may be in the part of the history that the server has
		s.leaveInPlace(t)
	case s.Stored && !s.DropOrphans:
		if r != nil {
			r.keptOrphans = append(r.keptOrphans, orphan{Turn: t})
		}
		s.leaveInPlace(t)
	case r != nil: // pairLeftovers may yet find its call
		r.orphans = append(r.orphans, orphan{t, len(r.arrived)})
	case s.DropOrphans:
		s.repairOrphan(t)
		s.resultGone = true
	default:
		s.repairOrphan(t)
		s.send(t)
	}
}

// repairOrphan drops a result that has no call, or turns it into user text.
func (s *pairer) repairOrphan(t *chain.Turn) {
	if s.DropOrphans {
		t.Drop("the result has no call; drop it")
	} else {
		s.Texts.resultAsText(t, "the result has no call; keep it as user text")
	}
}

// leaveInPlace keeps t at its position, without ending the current round.
func (s *pairer) leaveInPlace(t *chain.Turn) {
	if r := s.current; r != nil {
		r.arrived, r.extras = append(r.arrived, t), append(r.extras, t)
	} else {
		s.send(t)
	}
}

// noteRunning records whether the result t says that more results will follow for call.
func (s *pairer) noteRunning(t *chain.Turn, call *chain.Block) {
	if t.Facts().Running {
		setKey(&s.running, s.resultKey(t), call)
	} else if len(s.running) > 0 {
		delete(s.running, s.resultKey(t))
	}
}

// pair marks a call as answered by t, and drops the stand-in that the call had.
func (s *pairer) pair(ref slotRef, t *chain.Turn, isExact bool) {
	r, slot := ref.round, ref.slot()
	if slot.result != nil {
		slot.result.Drop("the real result came after this stand-in; drop the stand-in")
		r.edited = true
	}
	r.unsorted = r.unsorted || ref.index < r.maxAnswered
	r.maxAnswered = max(r.maxAnswered, ref.index)
	slot.result, slot.answered, slot.closed = nil, true, true
	t.Pair(slot.call)
	if s.Stored || isExact {
		return
	}
	if id := slot.call.ID(); !s.OptionalIDs && !sameString(t.ID(), id) { // as when " a" was matched with "a"
		t.SetID(id, "the result's id is not quite its call's; copy that")
	}
	s.copyName(slot.call, t)
}

// copyName makes a call and its result name the same tool, for targets that pair by name.
func (s *pairer) copyName(call *chain.Block, result *chain.Turn) {
	const reason = "a call and its result do not name the same tool; copy the name"
	switch {
	case !s.ByName || sameString(result.Name(), call.Name()):
	case call.Name().Blank():
		call.SetName(result.Name(), reason)
	case s.InOrder || result.Name().Blank():
		isLenient := !s.enforced().ByName || !s.enforced().InOrder && !result.Name().Blank()
		s.tidy(isLenient, func() { result.SetName(call.Name(), reason) })
	}
}

// sameString reports whether two JSON strings are equal once their escapes are decoded.
func sameString(a, b chain.Value) bool {
	return bytes.Equal(a, b) || bytes.Equal(a.Bytes(), b.Bytes())
}
