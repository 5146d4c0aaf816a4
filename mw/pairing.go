package mw

import (
	"regexp"
	"sync"

	"github.com/turnwash/turnwash/chain"
)

// Pairing configures [PairToolCalls].
type Pairing struct {
	// StandIn is the text of the error result for a call that has none.
	StandIn string
	// StandIns matches the stand-ins that others write, which also give way to a
	// real result. Nil means those of Codex and OpenClaw.
	StandIns *regexp.Regexp
	// Filler is the text of a user turn that takes the place of a moved result.
	Filler string
	// Labels introduce a result that has no call, unless DropOrphans removes it.
	Labels      ToolLabels
	DropOrphans bool

	// ByName pairs by the tool's name where a call or result has no id, and gives
	// a nameless one its partner's name.
	ByName bool
	// OptionalIDs leaves a result's id alone where it differs from its call's.
	OptionalIDs bool
	// InOrder sorts results into the order of their calls.
	InOrder bool

	// Neighbours are the kinds of block with which the target joins an assistant
	// turn to the one before it, so that results may follow the last of them.
	Neighbours chain.Kind
	// TextFirst is set if user content may precede results in their message.
	TextFirst bool
	// OthersBetween is set if turns of other roles may stand between a call and its result.
	OthersBetween bool
	// Anywhere is set if a result may stand anywhere after its call.
	Anywhere bool

	// Stored is set if the output is to be saved, and so must suit any target. A result with
	// no call then stays as it is unless DropOrphans is set, and so does a call that can have no
	// stand-in or never ran. No id or name is rewritten, and no Filler is added.
	Stored bool
}

// PairToolCalls has each call followed directly by exactly one result.
//
// Providers reuse ids, so a result belongs to the nearest earlier turn with an
// unanswered call of its id. A displaced result moves back to its call, a missing
// one gets a stand-in, an exact duplicate goes, and one with no call becomes user
// text, unless it is the only such result after a turn with only one such call. The
// unanswered calls of an interrupted turn go instead. The result of an async call, and
// those that follow one that says it is still running, stay where they arrived. The calls
// of a turn that the request resumes stay open.
func PairToolCalls(p Pairing) chain.Middleware {
	standIn := chain.Quote(p.StandIn)
	return func(next chain.Stage) chain.Stage {
		s, _ := pairers.Get().(*pairer)
		s.Pairing, s.standIn, s.next = &p, standIn, next
		return s
	}
}

var pairers = sync.Pool{New: func() any { return new(pairer) }}

// pairer sends on a sequence of rounds and plain turns. A round whose result
// may still come blocks the sequence, which then queues up behind it.
type pairer struct {
	*Pairing
	standIn chain.Value
	next    chain.Stage
	tr      *chain.Transcript
	seq     int // of the latest turn of the input

	current    *round // still taking the results that follow it directly
	head, tail *round // closed, but not yet sent
	queue      chain.Queue
	spare      *round

	waiting  stacks[slotRef]
	standIns []slotRef // not yet in waiting
	seen     seenResults
	running  map[uint64]*chain.Block // calls that take more results, by id or name

	last       chain.Role // of the last turn in the sequence
	resultGone bool       // a result that stood after it has left
}

func (s *pairer) ServeTurn(t *chain.Turn) error {
	s.tr, s.seq = t.Transcript(), max(s.seq, t.Facts().Seq)
	r := s.current
	switch role := t.Role(); {
	case role == chain.Result:
		return s.serveResult(t)
	case r == nil:
	case role == chain.Assistant && t.Has(s.Neighbours) && len(r.arrived)+len(r.strays) == 0 && !s.resultGone:
		r.add(t)
		return nil
	case s.TextFirst && t.Facts().BeforeResult, s.OthersBetween && role == chain.OtherRole:
		r.arrived, r.extras = append(r.arrived, t), append(r.extras, t)
		return nil
	}
	if err := s.closeRound(); err != nil {
		return err
	}
	if t.Role() != chain.Assistant {
		return s.send(t)
	}
	if err := s.fillGap(); err != nil {
		return err
	}
	if !t.Has(chain.Call) || t.Resumed() {
		return s.send(t)
	}
	s.current, s.last, s.resultGone = s.newRound(), chain.Result, false
	s.current.add(t)
	return nil
}

func (s *pairer) serveResult(t *chain.Turn) error {
	if t.Facts().InAssistant {
		t.Separate("the result is in the assistant's own message; take it out")
	}
	if t.Facts().Standalone {
		return s.leaveInPlace(t)
	}
	ref := s.match(t)
	if ref.round == nil {
		return s.serveUnmatched(t)
	}
	s.seen.add(t)
	s.answer(ref, t)
	s.noteRunning(t, ref.slot().call)
	switch r := ref.round; {
	case r == s.current:
		return nil
	case s.Anywhere, ref.slot().call.Async():
		ref.slot().result, r.arrived = nil, r.arrived[:len(r.arrived)-1]
		return s.leaveInPlace(t)
	}
	t.Move("the result is apart from its call; move it back")
	ref.round.disturbed, s.resultGone = true, true
	return s.flush(false)
}

func (s *pairer) serveUnmatched(t *chain.Turn) error {
	switch call := s.running[keyOf(s.idOrName(t))]; {
	case call != nil:
		t.Pair(call)
		s.seen.add(t)
		s.noteRunning(t, call)
		return s.leaveInPlace(t)
	case s.seen.has(t):
		t.Drop("the result repeats an earlier one; drop it")
		s.resultGone = true
		return nil
	case s.tr.Stateful():
		return s.leaveInPlace(t)
	case s.Stored && !s.DropOrphans:
		if s.current != nil {
			s.current.kept = append(s.current.kept, t)
		}
		return s.leaveInPlace(t)
	case s.current != nil:
		s.current.strays, s.current.strayAt = append(s.current.strays, t), len(s.current.arrived)
		return nil
	}
	s.orphan(t)
	if s.DropOrphans {
		s.resultGone = true
		return nil
	}
	return s.send(t)
}

func (s *pairer) orphan(t *chain.Turn) {
	if s.DropOrphans {
		t.Drop("the result has no call; drop it")
	} else {
		s.Labels.resultAsText(t, "the result has no call; keep it as user text")
	}
}

func (s *pairer) noteRunning(t *chain.Turn, call *chain.Block) {
	switch {
	case !t.Facts().Running && s.running == nil:
	case !t.Facts().Running:
		delete(s.running, keyOf(s.idOrName(t)))
	case s.running == nil:
		s.running = map[uint64]*chain.Block{keyOf(s.idOrName(t)): call}
	default:
		s.running[keyOf(s.idOrName(t))] = call
	}
}

// leaveInPlace sends a result that answers no call of the turn before it.
func (s *pairer) leaveInPlace(t *chain.Turn) error {
	if r := s.current; r != nil {
		r.arrived, r.extras = append(r.arrived, t), append(r.extras, t)
		return nil
	}
	return s.send(t)
}

// fillGap is called before an assistant turn, and at the end.
func (s *pairer) fillGap() error {
	if s.Stored || !s.resultGone || s.last != chain.Assistant {
		return nil
	}
	return s.send(s.tr.NewTurn(chain.User, s.Filler, "a result has left its place after the assistant; put a user turn there"))
}

// send adds a plain turn to the sequence.
func (s *pairer) send(t *chain.Turn) error {
	s.last, s.resultGone = t.Role(), false
	if s.head == nil {
		return s.next.ServeTurn(t)
	}
	s.queue.Push(t)
	s.tail.behind++
	return s.flush(false)
}

func (s *pairer) closeRound() error {
	r := s.current
	if r == nil {
		return nil
	}
	s.current = nil
	if r.firstOpen() < len(r.slots) {
		s.indexStandIns()
		s.index(r, true)
	} else if s.head != nil {
		// Only the turns of a finished round need to wait, and those can be parked.
		return s.emit(r, func(t *chain.Turn) error {
			s.queue.Push(t)
			s.tail.behind++
			return nil
		})
	}
	if s.head == nil {
		s.head = r
	} else {
		s.tail.next = r
	}
	s.tail = r
	return s.flush(false)
}

// flush sends as much of the sequence as no longer waits for a result.
func (s *pairer) flush(final bool) error {
	for s.head != nil && (final || !s.awaited(s.head)) {
		r, behind := s.head, s.head.behind
		s.head = r.next
		if err := s.emit(r, s.next.ServeTurn); err != nil {
			return err
		}
		for range behind {
			t, err := s.queue.Pop()
			if err == nil {
				err = s.next.ServeTurn(t)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *pairer) End() error {
	err := s.closeRound()
	if err == nil {
		err = s.fillGap()
	}
	if err == nil {
		err = s.flush(true)
	}
	if err != nil {
		return err
	}
	next := s.next
	if s.waiting.reset() && s.seen.reset() {
		*s = pairer{waiting: s.waiting, seen: s.seen, spare: s.spare}
		pairers.Put(s)
	}
	return next.End()
}
