package budget

import (
	"cmp"
	"math"
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// Tokens fits a conversation into limit tokens, as [Estimate] counts them. First the
// largest and oldest results and pastes are cut to their head and tail, and then the
// oldest rounds go. System turns, summaries, the first and the latest user turn and
// the last round stay. If no cut would be enough, it makes none.
func Tokens(limit int, cuts Cuts) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		f := &fit{Cuts: cuts.withDefaults(), grid: gridFor(min(limit, math.MaxInt/bytesPerToken) * bytesPerToken)}
		f.noteSize = len(f.Turns) + newMessageSize
		return &twoPasses{planner: f, next: next, unsign: cuts.Unsign}
	}
}

type fit struct {
	Cuts
	grid
	reason   string // why turns go, if not for their tokens
	noteSize int    // of the note for the turns that go
	turns    []measured
	need     int // what the plan has still to save
	covered  int // how many turns it is made from
	firstCut int // the index of the first turn that it changes
}

type measured struct {
	role     chain.Role
	size     int
	least    int  // the size that clipping cannot go below
	signed   int  // the size of the thinking that goes if an earlier turn is cut
	opens    bool // no result after it answers a call before it
	standing bool // it says something about all that follows

	// The plan.
	clipTo     int // or zero
	freed      int // signed, or zero
	goes, note bool
}

func (f *fit) measure(t *chain.Turn) {
	m := measured{role: t.Role(), size: sizeOf(t), least: turnSize}
	for b := range t.Blocks() {
		if !isClippable(b) {
			m.least += blockSize(b)
		}
		if f.Unsign && isSignedThinking(b) {
			m.signed += blockSize(b)
		}
	}
	m.standing = m.role&(chain.System|chain.OtherRole) != 0 || t.Has(chain.Compaction)
	if m.standing {
		m.least = m.size
	}
	afterReply := len(f.turns) > 0 && f.turns[len(f.turns)-1].role == chain.Assistant
	m.opens = m.role == chain.Assistant && !afterReply || m.role == chain.User && !t.Facts().BeforeResult
	f.turns = append(f.turns, m)
}

func isClippable(b *chain.Block) bool {
	return isText(b) || b.IsMedium() || b.Kind() == chain.Call && b.Signature().Blank()
}

func (f *fit) plan(tr *chain.Transcript) (before int) {
	outside, _ := tr.Overhead()
	return f.planAfter(outside)
}

// planAfter is plan for turns that follow a fixed part of this size.
func (f *fit) planAfter(outside int) (before int) {
	sizes := make([]int, len(f.turns))
	for i := range f.turns {
		sizes[i] = f.turns[i].size
	}
	goal, before := f.anchor(outside, sizes)
	if goal == 0 {
		return 0
	}
	// What the grid asks for beyond the excess is only room to grow.
	spare := goal - (outside + sum(sizes) - f.limit)
	for _, before := range [...]int{before, len(f.turns)} {
		f.planFor(f.turns[:before], goal)
		if f.need <= spare {
			return before
		}
	}
	return 0
}

// planFor takes the mildest measures first, until they save as much as the goal.
func (f *fit) planFor(turns []measured, goal int) {
	f.need, f.covered, f.firstCut = goal, len(turns), len(turns)
	for i := range turns {
		turns[i].clipTo, turns[i].freed, turns[i].goes, turns[i].note = 0, 0, false, false
	}
	recent := f.recentFrom(turns)
	const inputs = chain.User | chain.Result
	shortest := min(f.limit/32, 500*bytesPerToken)
	f.clip(0, recent, chain.AnyRole, f.step)
	f.clip(recent, len(turns), chain.AnyRole, 2*f.step)
	f.clip(0, recent, chain.Result, shortest)
	f.clip(0, recent, inputs, 4*shortest)
	f.dropRounds(turns, recent)
	f.dropRounds(turns, lastRound(turns))
	for size := f.step; size >= max(shortest, 1) && f.need > 0; size /= 2 {
		f.clip(0, len(turns), chain.AnyRole, size)
	}
}

// recentFrom returns where the latest turns start: the last round, and a step at most besides.
func (f *fit) recentFrom(turns []measured) int {
	recent, size := lastRound(turns), 0
	for i := recent - 1; i >= 0 && size+turns[i].size <= f.step; i-- {
		size += turns[i].size
		if turns[i].opens {
			recent = i
		}
	}
	return recent
}

// lastRound returns where the last reply starts, or zero.
func lastRound(turns []measured) int {
	for i, m := range slices.Backward(turns) {
		if m.opens && m.role == chain.Assistant {
			return i
		}
	}
	return 0
}

func (m *measured) planned() int { return cmp.Or(m.clipTo, m.size) }

// cutAt counts as saved the signed thinking that a cut in this turn takes with it.
func (f *fit) cutAt(index int) {
	for i := index + 1; i <= f.firstCut && i < f.covered; i++ {
		if m := &f.turns[i]; !m.goes {
			f.need, m.freed = f.need-m.signed, m.signed
		}
	}
	f.firstCut = min(f.firstCut, index)
}

// clip shortens the turns with these roles in a range, the oldest first, but not below size.
func (f *fit) clip(from, end int, roles chain.Role, size int) {
	noteRoom := 2 * (len(f.Middle) + len(f.Medium))
	for i := from; i < end; i++ {
		m := &f.turns[i]
		to := max(size+m.freed, m.least+noteRoom, m.planned()-f.need)
		if f.need > 0 && m.role&roles != 0 && !m.goes && to < m.planned() {
			f.need, m.clipTo = f.need-(m.planned()-to), to
			f.cutAt(i)
		}
	}
}

// dropRounds drops the oldest turns before the one at end. The first that goes becomes the note.
func (f *fit) dropRounds(turns []measured, end int) {
	first, latest := slices.IndexFunc(turns, isUser), 0
	for i := range turns {
		if isUser(turns[i]) {
			latest = i
		}
	}
	noted := slices.ContainsFunc(turns, func(m measured) bool { return m.note })
	for i := range turns[:end] {
		switch m := &turns[i]; {
		case f.need <= 0 && m.opens:
			return
		case f.need <= 0 && !noted, m.goes, m.standing, i == first, i == latest:
		default:
			f.need, m.goes = f.need-(m.planned()-m.freed), true
			f.cutAt(i)
			if !noted {
				f.need, m.note, noted = f.need+f.noteSize, true, true
			}
		}
	}
}

func isUser(m measured) bool { return m.role == chain.User }

func (f *fit) cut(i int, t *chain.Turn) bool {
	const clipped = "the conversation has too many tokens; shorten a long turn"
	gone := cmp.Or(f.reason, "the conversation has too many tokens; leave out an old turn")
	switch m := &f.turns[i]; {
	case m.note:
		t.Transcript().CountCut(t.Size())
		t.Recast(chain.User, gone)
		for b := range t.Blocks() {
			b.Drop(gone)
		}
		t.AppendText(f.Turns, gone)
	case m.goes:
		t.Transcript().CountCut(t.Size())
		t.Drop(gone)
	case m.clipTo > 0:
		f.shorten(t, m.clipTo-m.least, clipped)
	default:
		return false
	}
	return true
}

// shorten fits what can be clipped of t into room. Its newest media stay if they leave
// the text half of that, or all that it needs.
func (f *fit) shorten(t *chain.Turn, room int, reason string) {
	var media, calls []*chain.Block
	text := 0
	for b := range t.Blocks() {
		switch {
		case !isClippable(b):
		case b.IsMedium() && textOf(b) == "":
			media = append(media, b)
		case b.IsMedium():
			b.ReplaceWithText(textOf(b), reason)
			text += blockSize(b)
		case b.Kind() == chain.Call:
			calls = append(calls, b)
		default:
			text += blockSize(b)
		}
	}
	reserved := min(text, room/2)
	for _, b := range slices.Backward(media) {
		if size := blockSize(b); size <= room-reserved {
			room -= size
		} else {
			f.replaceMedium(b, reason)
		}
	}
	for i, b := range calls {
		if share := (room - reserved) / (len(calls) - i); blockSize(b) > share {
			f.clipCall(b, share, reason)
		}
		room -= blockSize(b)
	}
	const blockFrame = len(`{"type":"output_text","text":"","annotations":[]}`)
	f.clipText(t, room-blockFrame, reason)
}
