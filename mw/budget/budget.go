// Package budget holds the rules that keep a conversation within a size by cutting its oldest parts.
// Each rule leaves a note where it cut, never separates a call from its result, and reports how much
// it cut in [chain.Change.Cut].
//
// The amount to cut is rounded up to a step of a quarter of the limit. The same part is therefore cut
// from every request until the conversation has grown by a step, and the prompt cache stays valid in
// between.
package budget

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// Cuts says how to cut. The zero value is ready to use.
type Cuts struct {
	// These are the notes that replace what is cut: Medium for an image or document, Middle for the
	// middle of a text, and Turns for a run of turns. Each has a default.
	Medium, Middle, Turns string
	// Unsign drops the signed thinking that follows a cut, if the model wrote it before that cut was
	// first made. Set it for providers whose signatures are valid only while the history before them
	// is unchanged.
	Unsign bool
}

func (c Cuts) withDefaults() Cuts {
	texts := mw.Placeholders{CutMedium: c.Medium, CutMiddle: c.Middle, CutTurns: c.Turns}.WithDefaults()
	return Cuts{texts.CutMedium, texts.CutMiddle, texts.CutTurns, c.Unsign}
}

// A grid is a size limit, and the step to which cuts are rounded up.
type grid struct{ limit, step int }

func gridFor(limit int) grid { return grid{limit, max(limit/4, 1)} }

// goal returns how much to cut from a conversation of this size.
func (g grid) goal(size int) int {
	return (max(size-g.limit, 0) + g.step - 1) / g.step * g.step
}

// anchor returns the goal for a request whose turns have these sizes and whose other parts have the
// size fixed. It also returns how many turns there were when the goal last changed. A plan that looks
// only at that many turns stays the same as more turns are added.
func (g grid) anchor(fixed int, sizes []int) (goal, turns int) {
	for i, size := range sizes {
		fixed += size
		if now := g.goal(fixed); now != goal {
			goal, turns = now, i+1
		}
	}
	return goal, turns
}

// A planner sees all turns twice: first to measure them, and then to cut them.
type planner interface {
	measure(*chain.Turn)
	// plan decides what to cut, given the [chain.Transcript.Overhead]. It returns how many turns the conversation
	// had when this cut was first needed, or zero if there is nothing to cut.
	plan(outside, framing int) (before int)
	// cut applies the plan to the turn with index i, and reports whether it changed the turn.
	cut(i int, t *chain.Turn) bool
}

// twoPasses is the stage that runs a planner. It holds the turns in a [chain.Queue], so a session need
// not fit in memory.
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
	before, i, behindCut := s.plan(s.tr.Overhead()), 0, false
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

func (c Cuts) replaceAttachment(b *chain.Block, reason string) {
	b.Turn().Transcript().CountCut(b.Size())
	b.ReplaceWithText(c.Medium, reason)
}
