package provider

import (
	"cmp"
	"slices"
	"sync"

	"github.com/turnwash/turnwash/chain"
)

// maxHeld limits how many changes a judge holds at once, so that its memory stays flat on a long session.
const maxHeld = 1 << 14

// A judge sets [chain.Change.Fault] on the changes of one run, and passes them on in order.
//
// A fault is whatever minimal mode would change. So the judge runs a changed transcript again in that mode,
// and compares the two runs. It is not enough to know which rule made a change: many rules are stricter
// outside minimal mode, and a rule that only tidies may remove a fault before the rule for that fault sees
// it.
type judge struct {
	// runMinimal runs the transcript in minimal mode. It is called at most once, and only if there is a change.
	runMinimal func(onChange func(chain.Change))
	// mayMask reports whether a rule's change may remove a fault that minimal mode mends in another way.
	mayMask func(rule string) bool
	next    func(chain.Change)

	*lists     // nil until there is a change
	ranMinimal bool
	foundFault bool // some change has been marked as a fault
}

type lists struct {
	held   []chain.Change // not yet passed on
	faults []fault        // the changes of minimal mode, sorted by place and rule
	masked []fault        // the faults that no change of the real run matches exactly
}

var judgeLists = sync.Pool{New: func() any { return new(lists) }}

// A fault is a change that minimal mode makes.
type fault struct {
	rule    string
	message int64 // its index, or -1 minus the byte offset for a place outside the history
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

// add receives the next change of the real run.
func (j *judge) add(c chain.Change) {
	if j.lists == nil {
		j.lists, _ = judgeLists.Get().(*lists)
	}
	if len(j.held) == maxHeld {
		j.markFaults()
		j.pass()
	}
	j.held = append(j.held, c)
}

// end passes on the changes that are still held. If the run failed, it does not mark them.
func (j *judge) end(failure error) {
	if j.lists == nil {
		return
	}
	if failure == nil {
		j.markFaults()
		if !j.foundFault && len(j.faults) > 0 {
			j.markNearest(j.faults[0])
		}
	}
	j.pass()
	if cap(j.faults) <= maxHeld {
		j.faults = j.faults[:0]
		judgeLists.Put(j.lists)
	}
	j.lists = nil
}

func (j *judge) pass() {
	for _, c := range j.held {
		j.next(c)
	}
	clear(j.held)
	j.held = j.held[:0]
}

// markFaults marks each held change that minimal mode makes too. It then marks the changes at places where
// minimal mode does something else, since they removed the fault in another way.
func (j *judge) markFaults() {
	if !j.ranMinimal {
		j.ranMinimal = true
		l := j.lists
		j.runMinimal(func(c chain.Change) { l.faults = append(l.faults, faultAt(&c)) })
		slices.SortFunc(j.faults, byRule)
		j.faults = slices.Compact(j.faults)
	}
	for i := range j.held {
		if at, ok := slices.BinarySearchFunc(j.faults, faultAt(&j.held[i]), byRule); ok {
			j.held[i].Fault, j.faults[at].matched, j.foundFault = true, true, true
		}
	}
	j.masked = slices.DeleteFunc(append(j.masked[:0], j.faults...), func(f fault) bool { return f.matched })
	for i := range j.held {
		if c := &j.held[i]; !c.Fault && j.overlapsMasked(faultAt(c)) && j.mayMask(c.Rule) {
			c.Fault, j.foundFault = true, true
		}
	}
}

// overlapsMasked reports whether a change touches the block or message of a fault that no change matched.
func (j *judge) overlapsMasked(at fault) bool {
	if at.block < 0 {
		_, inMessage := slices.BinarySearchFunc(j.masked, at, byMessage)
		return inMessage
	}
	_, atBlock := slices.BinarySearchFunc(j.masked, at, byBlock)
	_, atMessage := slices.BinarySearchFunc(j.masked, fault{message: at.message, block: -1}, byBlock)
	return atBlock || atMessage
}

// markNearest marks the held change that is closest to f. It is the last resort when minimal mode finds a
// fault but no change is at its place, because a change to another message removed the fault.
func (j *judge) markNearest(f fault) {
	var nearest *chain.Change
	distance := func(c *chain.Change) int64 { return max(int64(c.Message)-f.message, f.message-int64(c.Message)) }
	for i := range j.held {
		if c := &j.held[i]; j.mayMask(c.Rule) && (nearest == nil || distance(c) < distance(nearest)) {
			nearest = c
		}
	}
	if nearest != nil {
		nearest.Fault = true
	}
}
