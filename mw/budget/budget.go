// Package budget holds the rules that keep a conversation within a size, by cutting
// its oldest parts. Each leaves a note, breaks no pair of call and result, and reports
// how much it cut in [chain.Change.Cut].
//
// Cuts fall on a grid, counted from the start of the conversation in steps of a
// quarter of the limit. The same part then goes on every turn until the conversation
// has grown by a step, and a prompt cache survives in between.
package budget

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
)

// Cuts says how to cut. The zero value is ready to use.
type Cuts struct {
	// Medium replaces an image or document, Middle the middle of a text, and Turns
	// a run of turns. Each has a default.
	Medium, Middle, Turns string
	// Unsign drops the signed thinking that was written after a cut's place, but before
	// the cut was made. Set it where a signature holds only for the history before it.
	Unsign bool
}

// The default notes.
const (
	MediumNote = "[an image or document was left out here]"
	MiddleNote = "[… the middle was cut to save room …]"
	TurnsNote  = "[earlier turns were left out here to save room]"
)

func (c Cuts) withDefaults() Cuts {
	c.Medium, c.Middle, c.Turns = cmp.Or(c.Medium, MediumNote), cmp.Or(c.Middle, MiddleNote), cmp.Or(c.Turns, TurnsNote)
	return c
}

// A grid says how much must go of a conversation that has grown to some size.
type grid struct{ limit, step int }

func gridFor(limit int) grid { return grid{limit, max(limit/4, 1)} }

func (g grid) goal(size int) int {
	return (max(size-g.limit, 0) + g.step - 1) / g.step * g.step
}

// anchor returns the goal for turns of these sizes after a fixed part, and how many
// of them there were when the goal last changed. A plan made from only those turns
// stays the same as more follow.
func (g grid) anchor(fixed int, sizes []int) (goal, turns int) {
	for i, size := range sizes {
		fixed += size
		if now := g.goal(fixed); now != goal {
			goal, turns = now, i+1
		}
	}
	return goal, turns
}

// A planner sees all turns twice: to measure them, and then to cut.
type planner interface {
	measure(*chain.Turn)
	// plan returns how many turns were written before this cut was first made, or
	// zero if nothing is cut.
	plan(*chain.Transcript) (before int)
	// cut reports whether it changed the turn with this index.
	cut(i int, t *chain.Turn) bool
}

// twoPasses holds the turns in a queue, so that a session need not fit in memory.
type twoPasses struct {
	planner
	next   chain.Stage
	unsign bool
	tr     *chain.Transcript
	held   chain.Queue
}

func (s *twoPasses) ServeTurn(t *chain.Turn) error {
	s.tr = t.Transcript()
	s.measure(t)
	s.held.Push(t)
	return nil
}

func (s *twoPasses) End() error {
	if s.tr == nil {
		return s.next.End()
	}
	before, i, behindCut := s.plan(s.tr), 0, false
	return s.held.End(s.next, func(t *chain.Turn) {
		if i < before {
			if behindCut && s.unsign {
				dropSignedThinking(t)
			}
			behindCut = s.cut(i, t) || behindCut
		}
		i++
	})
}

func isSignedThinking(b *chain.Block) bool {
	return b.Kind() == chain.Thinking && !b.Signature().Blank()
}

func dropSignedThinking(t *chain.Turn) {
	for b := range t.Blocks() {
		if isSignedThinking(b) {
			b.Drop("the thinking was signed for a history that is now cut; drop it")
		}
	}
	if t.Role() == chain.Assistant && t.Emptied() && t.Empty() {
		t.Drop("nothing is left of the assistant turn; drop it")
	}
}

// replaceMedium puts the note in the place of b.
func (c Cuts) replaceMedium(b *chain.Block, reason string) {
	b.Turn().Transcript().CountCut(b.Size())
	b.ReplaceWithText(c.Medium, reason)
}
