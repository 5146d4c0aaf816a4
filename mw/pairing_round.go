package mw

import (
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
)

// A round is an assistant turn with calls, and what has come in answer.
type round struct {
	turns   []*chain.Turn // more than one only with Pairing.Neighbours
	slots   []slot        // one for each call
	arrived []*chain.Turn // results and extras, as they came
	extras  []*chain.Turn // what may stand among the results, yet answers no call
	strays  []*chain.Turn // results that match no call
	kept    []*chain.Turn // the same among the extras, with Pairing.Stored
	strayAt int           // how many had arrived before the latest stray

	cursor  int // the slots before it are closed
	indexed int // the slots before it are in pairer.waiting
	latest  int // the highest slot answered so far

	unsorted   bool // results came in another order than the calls
	disturbed  bool // a result was moved, added or replaced
	referenced bool // pairer.waiting may point here, so it cannot be reused

	next   *round
	behind int // how many turns of pairer.queue follow it
}

type slot struct {
	call     *chain.Block
	result   *chain.Turn // nil also if the result stays elsewhere
	answered bool
	closed   bool // takes no more results
}

type slotRef struct {
	round *round
	index int
}

func (ref slotRef) slot() *slot { return &ref.round.slots[ref.index] }

func (s *pairer) newRound() *round {
	r := s.spare
	if r == nil {
		return new(round)
	}
	s.spare = nil
	*r = round{turns: r.turns[:0], slots: r.slots[:0], arrived: r.arrived[:0]}
	return r
}

func (r *round) add(t *chain.Turn) {
	r.turns = append(r.turns, t)
	for b := range t.Blocks() {
		if b.Kind() == chain.Call {
			r.slots = append(r.slots, slot{call: b})
		}
	}
}

func (r *round) firstOpen() int {
	for r.cursor < len(r.slots) && r.slots[r.cursor].closed {
		r.cursor++
	}
	return r.cursor
}

// emit sends a round that waits for nothing more.
func (s *pairer) emit(r *round, send func(*chain.Turn) error) error {
	if r.strays != nil {
		s.lastResort(r)
	}
	if i := r.loneCall(r.kept); i >= 0 {
		r.slots[i].answered = true // they are paired on the way out, which a stand-in would prevent
	}
	for _, t := range r.strays {
		s.orphan(t)
	}
	if s.DropOrphans {
		r.strays = nil
	}
	unanswered := len(r.arrived) == 0
	s.settle(r)
	var sequence []*chain.Turn
	switch {
	case unanswered:
		sequence = r.eachWithStandIns()
	case r.disturbed || r.unsorted && s.InOrder:
		sequence = r.inCallOrder()
	default:
		r.turns = append(r.turns, r.arrived...)
		sequence = r.turns
	}
	r.reportStrays(sequence)
	for _, t := range append(sequence, r.strays...) {
		if t.Role() == chain.Assistant && t.Emptied() && t.Empty() {
			t.Drop("nothing is left of the assistant turn; drop it")
		} else if err := send(t); err != nil {
			return err
		}
	}
	if !r.referenced && cap(r.slots) <= maxPooledEntries {
		s.spare = r
	}
	return nil
}

// reportStrays reports the strays that turns of the sequence overtake.
func (r *round) reportStrays(sequence []*chain.Turn) {
	if len(r.strays) == 0 {
		return
	}
	latest := 0
	for _, t := range sequence {
		if !t.Placed() {
			latest = max(latest, t.Facts().Seq)
		}
	}
	for _, t := range r.strays {
		if t.Facts().Seq < latest {
			t.Move("the text stands among results; move it after them")
		}
	}
}

// settle drops each unanswered call, or gives it a stand-in.
func (s *pairer) settle(r *round) {
	var answered map[uint64]bool
	for i := range r.slots {
		slot := &r.slots[i]
		slot.closed = true
		if slot.answered || slot.call.Async() {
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
			r.disturbed = true
			slot.result = call.StandIn(s.StandIn, "the call has no result; add an error result")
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

func (r *round) answeredCalls() map[uint64]bool {
	calls := make(map[uint64]bool)
	for _, slot := range r.slots {
		if slot.answered && !slot.call.ID().Blank() {
			calls[maphash.Bytes(seed, slot.call.Member(""))] = true
		}
	}
	return calls
}

// eachWithStandIns keeps stand-ins where they were sent before a neighbouring
// assistant turn was added.
func (r *round) eachWithStandIns() (sequence []*chain.Turn) {
	slots := r.slots
	for _, t := range r.turns {
		sequence = append(sequence, t)
		for ; len(slots) > 0 && slots[0].call.Turn() == t; slots = slots[1:] {
			if slots[0].result != nil {
				sequence = append(sequence, slots[0].result)
			}
		}
	}
	return sequence
}

func (r *round) inCallOrder() []*chain.Turn {
	sequence, latest := r.turns, 0
	keep := func(t *chain.Turn) {
		if seq := t.Facts().Seq; !t.Placed() {
			if seq < latest {
				t.Move("the result is out of order; sort it by its call")
			}
			latest = max(latest, seq)
		}
		sequence = append(sequence, t)
	}
	for _, slot := range r.slots {
		if slot.result != nil {
			keep(slot.result)
		}
	}
	for _, t := range r.extras {
		keep(t)
	}
	return sequence
}
