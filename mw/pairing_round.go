package mw

import "github.com/turnwash/turnwash/chain"

// A round is an assistant turn with calls, and the results of those calls.
type round struct {
	turns   []*chain.Turn // the assistant turn; several only with Pairing.Neighbours
	slots   []slot        // one for each call
	arrived []*chain.Turn // the results and the extras, in the order of the input
	extras  []*chain.Turn // turns that stay among the results, but answer none of the calls
	behind  chain.Queue   // the turns that wait between this round and the next of the backlog

	orphans     []orphan
	keptOrphans []orphan // orphans that Pairing.Stored keeps; they are also extras

	cursor      int // the slots before this index are closed
	indexed     int // indexCalls has seen the slots before this index
	maxAnswered int // the highest index of a slot that has been answered

	unsorted   bool // the results came in a different order from the calls
	edited     bool // a result was moved here, added or replaced
	referenced bool // pairer.open may point to this round, so it cannot be reused
}

// An orphan is a result that matches no call.
type orphan struct {
	*chain.Turn
	at int // the index in round.arrived at which it stood
}

// A slot is a call and its result.
type slot struct {
	call     *chain.Block
	result   *chain.Turn // nil if there is none, or if it stays elsewhere in the history
	answered bool
	closed   bool // no further result can be matched with the call
}

func (s slot) lacksResult() bool { return !s.answered && !s.call.Async() }

type slotRef struct {
	round *round
	index int
}

func (ref slotRef) slot() *slot { return &ref.round.slots[ref.index] }

// startRound makes the calls of t the current round.
func (s *pairer) startRound(t *chain.Turn) {
	r := s.spare
	if r == nil {
		r = new(round)
	}
	turns, slots, arrived := r.turns[:0], r.slots[:0], r.arrived[:0]
	*r = round{} // a literal with fields would be built elsewhere and copied, which stalls the processor
	r.turns, r.slots, r.arrived = turns, slots, arrived
	r.addCalls(t)
	s.current, s.adjoining, s.spare = r, r, nil
	s.lastRole, s.resultGone = chain.Result, false // every round ends in a result
}

func (r *round) addCalls(t *chain.Turn) {
	r.turns = append(r.turns, t)
	for b := range t.BlocksOf(chain.Call) {
		r.slots = append(r.slots, slot{call: b})
	}
}

// firstOpen moves the cursor to the first slot that is not closed, and returns it or nil.
func (r *round) firstOpen() *slot {
	for ; r.cursor < len(r.slots); r.cursor++ {
		if slot := &r.slots[r.cursor]; !slot.closed {
			return slot
		}
	}
	return nil
}

// finishRound repairs a round for which no more results will come, and sends its turns.
func (s *pairer) finishRound(r *round, send func(*chain.Turn)) {
	s.pairLeftovers(r)
	for _, o := range r.orphans {
		s.repairOrphan(o.Turn)
	}
	if s.DropOrphans {
		r.orphans = nil
	}
	s.repairUnanswered(r)
	var sequence []*chain.Turn
	switch {
	case len(r.arrived) == 0:
		sequence = r.withStandInsOnly()
	case r.edited || r.unsorted && s.InOrder:
		s.tidy(!s.enforced().InOrder && !r.edited, func() { sequence = r.inCallOrder() })
	default:
		r.turns = append(r.turns, r.arrived...) // r.turns keeps the capacity for the next round
		sequence = r.turns
	}
	for _, t := range r.appendOrphans(sequence) {
		if t.Role() == chain.Assistant && t.Emptied() && t.Empty() {
			t.Drop("nothing is left of the assistant turn; drop it")
		} else {
			send(t)
		}
	}
	if !r.referenced && cap(r.slots) <= maxPooledEntries {
		s.spare = r
	}
}

// withStandInsOnly orders a round that got no results. Each assistant turn is followed by
// the stand-ins for its own calls, so that appending an assistant turn to the history
// does not move the stand-ins of an earlier request, which would spoil the prompt cache.
func (r *round) withStandInsOnly() (sequence []*chain.Turn) {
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

// inCallOrder returns the assistant turns, the results in the order of their calls, and
// then the extras. It reports each turn that this order moves.
func (r *round) inCallOrder() []*chain.Turn {
	sequence := r.turns
	for _, slot := range r.slots {
		if slot.result != nil {
			sequence = append(sequence, slot.result)
		}
	}
	sequence = append(sequence, r.extras...)
	latest := 0
	for _, t := range sequence[len(r.turns):] {
		if seq := t.Facts().Seq; !t.Placed() {
			if seq < latest {
				t.Move("the result is out of order; sort it by its call")
			}
			latest = max(latest, seq)
		}
	}
	return sequence
}

// appendOrphans puts the orphans, which have become user text, after the results.
// It reports a move for each orphan that stood before one of the results.
func (r *round) appendOrphans(sequence []*chain.Turn) []*chain.Turn {
	if len(r.orphans) == 0 {
		return sequence
	}
	latest := 0
	for _, t := range sequence {
		if !t.Placed() {
			latest = max(latest, t.Facts().Seq)
		}
	}
	for _, o := range r.orphans {
		if o.Facts().Seq < latest {
			o.Move("the text stands among results; move it after them")
		}
		sequence = append(sequence, o.Turn)
	}
	return sequence
}
