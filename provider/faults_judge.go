package provider

import (
	"cmp"
	"slices"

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
	next       func(chain.Change)
	forStorage bool

	held       *changeList // the changes not yet passed on; nil until there is one
	faults     []fault     // the changes of minimal mode, sorted by place and rule
	ranMinimal bool
	foundFault bool // some change has been marked as a fault
}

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
	if j.held == nil {
		j.held = newChangeList()
	}
	if len(j.held.changes) == maxHeld {
		j.markFaults()
		j.pass()
	}
	j.held.add(c)
}

// end passes on the changes that are still held. If the run failed, it does not mark them.
func (j *judge) end(failure error) {
	if j.held == nil {
		return
	}
	if failure == nil {
		j.markFaults()
		if !j.foundFault && len(j.faults) > 0 {
			j.markNearest(j.faults[0])
		}
	}
	j.pass()
	j.held.release()
}

func (j *judge) pass() {
	for _, c := range j.held.changes {
		j.next(c)
	}
	j.held.reset()
}

// markFaults marks each held change that minimal mode makes too. It then marks the changes at places where
// minimal mode does something else, since they removed the fault in another way.
func (j *judge) markFaults() {
	held := j.held.changes
	if !j.ranMinimal {
		j.ranMinimal, j.faults = true, make([]fault, 0, len(held))
		j.runMinimal(func(c chain.Change) { j.faults = append(j.faults, faultAt(&c)) })
		slices.SortFunc(j.faults, byRule)
		j.faults = slices.Compact(j.faults)
	}
	for i := range held {
		if at, ok := slices.BinarySearchFunc(j.faults, faultAt(&held[i]), byRule); ok {
			held[i].Fault, j.faults[at].matched, j.foundFault = true, true, true
		}
	}
	unmatched := slices.DeleteFunc(slices.Clone(j.faults), func(f fault) bool { return f.matched })
	for i := range held {
		if c := &held[i]; !c.Fault && overlaps(unmatched, faultAt(c)) && j.mayMask(c.Rule) {
			c.Fault, j.foundFault = true, true
		}
	}
}

// mayMask reports whether a rule's change may remove a fault that minimal mode mends in another way. Storage
// mode leaves some faults in place, so there a change near a fault may not have mended it.
func (j *judge) mayMask(rule string) bool { return !j.forStorage && isBuiltIn(rule) }

// overlaps reports whether one of the sorted faults is at the same block as at. A fault or change that
// concerns a whole message overlaps every block of that message.
func overlaps(faults []fault, at fault) bool {
	if at.block < 0 {
		_, inMessage := slices.BinarySearchFunc(faults, at, byMessage)
		return inMessage
	}
	_, atBlock := slices.BinarySearchFunc(faults, at, byBlock)
	_, atMessage := slices.BinarySearchFunc(faults, fault{message: at.message, block: -1}, byBlock)
	return atBlock || atMessage
}

// markNearest marks the held change that is closest to f. It is the last resort when minimal mode finds a
// fault but no change is at its place, because a change to another message removed the fault.
func (j *judge) markNearest(f fault) {
	var nearest *chain.Change
	distance := func(c *chain.Change) int64 { return max(int64(c.Message)-f.message, f.message-int64(c.Message)) }
	for i := range j.held.changes {
		if c := &j.held.changes[i]; j.mayMask(c.Rule) && (nearest == nil || distance(c) < distance(nearest)) {
			nearest = c
		}
	}
	if nearest != nil {
		nearest.Fault = true
	}
}
