package provider

import (
	"cmp"
	"slices"
	"sync"

	"github.com/turnwash/turnwash/chain"
)

// batchSize bounds how many changes a judge holds, so that a session may be of any size.
const batchSize = 1 << 14

// A judge sets [chain.Change.Fault] on the changes of one run, and passes them on in order.
type judge struct {
	// Minimal runs the transcript in minimal mode. It is called at most once, and only if there is a change.
	Minimal func(onChange func(chain.Change))
	// MayMask reports whether a rule's change may remove a fault that minimal mode mends in another way.
	MayMask func(rule string) bool
	Next    func(chain.Change)

	*lists        // nil until there is a change
	asked, mended bool
}

type lists struct {
	held   []chain.Change
	faults []fault // sorted
	masked []fault // those that no change matches exactly
}

var pool = sync.Pool{New: func() any { return new(lists) }}

// A fault is a change that minimal mode makes.
type fault struct {
	rule    string
	message int64 // outside the history, a negative number made of the offset
	block   int32
	matched bool
}

func faultAt(c *chain.Change) fault {
	if c.Message < 0 {
		return fault{rule: c.Rule, message: -1 - c.Offset, block: -1}
	}
	return fault{rule: c.Rule, message: int64(c.Message), block: c.Block}
}

func byMessage(a, b fault) int { return cmp.Compare(a.message, b.message) }

func byBlock(a, b fault) int { return cmp.Or(byMessage(a, b), cmp.Compare(a.block, b.block)) }

func byRule(a, b fault) int {
	if order := byBlock(a, b); order != 0 {
		return order
	}
	return cmp.Compare(a.rule, b.rule)
}

// Add takes the run's next change.
func (j *judge) Add(c chain.Change) {
	if j.lists == nil {
		j.lists, _ = pool.Get().(*lists)
	}
	if len(j.held) == batchSize {
		j.markFaults()
		j.pass()
	}
	j.held = append(j.held, c)
}

// End passes on the last changes. Those of a run that failed are not judged.
func (j *judge) End(failure error) {
	if j.lists == nil {
		return
	}
	if failure == nil {
		j.markFaults()
		if !j.mended && len(j.faults) > 0 {
			j.creditNearest(j.faults[0])
		}
	}
	j.pass()
	if cap(j.faults) <= batchSize {
		j.faults = j.faults[:0]
		pool.Put(j.lists)
	}
	j.lists = nil
}

func (j *judge) pass() {
	for _, c := range j.held {
		j.Next(c)
	}
	clear(j.held)
	j.held = j.held[:0]
}

// judge marks the changes that minimal mode makes too, and then those at the places of its other changes.
func (j *judge) markFaults() {
	if !j.asked {
		j.asked = true
		l := j.lists
		j.Minimal(func(c chain.Change) { l.faults = append(l.faults, faultAt(&c)) })
		slices.SortFunc(j.faults, byRule)
		j.faults = slices.Compact(j.faults)
	}
	for i := range j.held {
		if at, ok := slices.BinarySearchFunc(j.faults, faultAt(&j.held[i]), byRule); ok {
			j.held[i].Fault, j.faults[at].matched, j.mended = true, true, true
		}
	}
	j.masked = slices.DeleteFunc(append(j.masked[:0], j.faults...), func(f fault) bool { return f.matched })
	for i := range j.held {
		if c := &j.held[i]; !c.Fault && j.overlapsMasked(faultAt(c)) && j.MayMask(c.Rule) {
			c.Fault, j.mended = true, true
		}
	}
}

func (j *judge) overlapsMasked(at fault) bool {
	if at.block < 0 {
		_, inMessage := slices.BinarySearchFunc(j.masked, at, byMessage)
		return inMessage
	}
	_, atBlock := slices.BinarySearchFunc(j.masked, at, byBlock)
	_, atMessage := slices.BinarySearchFunc(j.masked, fault{message: at.message, block: -1}, byBlock)
	return atBlock || atMessage
}

// creditNearest is for a fault that went away through a change to another message.
func (j *judge) creditNearest(f fault) {
	var nearest *chain.Change
	distance := func(c *chain.Change) int64 { return max(int64(c.Message)-f.message, f.message-int64(c.Message)) }
	for i := range j.held {
		if c := &j.held[i]; j.MayMask(c.Rule) && (nearest == nil || distance(c) < distance(nearest)) {
			nearest = c
		}
	}
	if nearest != nil {
		nearest.Fault = true
	}
}
