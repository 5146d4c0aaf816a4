package budget

import (
	"cmp"
	"math"
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// Tokens fits a conversation into limit tokens, as [Estimate] counts them. It first cuts the middle
// out of the largest and oldest results and user turns, and then drops the oldest rounds. It keeps
// system turns, summaries, the first and the latest user turn, and the last round. If no cut would be
// enough, it makes none.
func Tokens(limit int, cuts Cuts) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		f := &fit{Cuts: cuts.withDefaults(), grid: gridFor(min(limit, math.MaxInt/bytesPerToken) * bytesPerToken)}
		f.noteSize = len(f.Turns) + newMessageSize
		return &twoPasses{planner: f, next: next, unsign: cuts.Unsign}
	}
}

// fit is the planner that shortens and drops turns.
type fit struct {
	Cuts
	grid
	reason   string // the reason for dropping a turn; empty means too many tokens
	noteSize int    // the size of the note that replaces the dropped turns
	turns    []measured
	need     int // how much the plan still has to save
	covered  int // how many turns the plan looks at
	firstCut int // the index of the first turn that the plan changes
}

// measured is what a fit knows about one turn.
type measured struct {
	role        chain.Role
	size        int
	minSize     int  // the size of the parts that cannot be clipped
	signed      int  // the size of the thinking that is dropped if an earlier turn is cut
	startsRound bool // no result after this turn answers a call before it
	protected   bool // a system turn or a summary, which is never cut

	// What the plan does with the turn:
	clipTo  int // the size to clip it to, or zero
	freed   int // the size of the signed thinking that it loses
	dropped bool
	note    bool // it is the first turn dropped, and becomes the note
}

func (f *fit) measure(t *chain.Turn) {
	m := measured{role: t.Role(), size: sizeOf(t), minSize: turnSize}
	for b := range t.Blocks() {
		if !isClippable(b) {
			m.minSize += blockSize(b)
		}
		if f.Unsign && isSignedThinking(b) {
			m.signed += blockSize(b)
		}
	}
	m.protected = m.role&(chain.System|chain.OtherRole) != 0 || t.Has(chain.Compaction)
	if m.protected {
		m.minSize = m.size
	}
	afterReply := len(f.turns) > 0 && f.turns[len(f.turns)-1].role == chain.Assistant
	m.startsRound = m.role == chain.Assistant && !afterReply || m.role == chain.User && !t.Facts().BeforeResult
	f.turns = append(f.turns, m)
}

func isClippable(b *chain.Block) bool {
	return isText(b) || b.IsMedium() || b.Kind() == chain.Call && b.Signature().Blank()
}

func (f *fit) plan(outside, _ int) (before int) {
	sizes := make([]int, len(f.turns))
	for i := range f.turns {
		sizes[i] = f.turns[i].size
	}
	goal, before := f.anchor(outside, sizes)
	if goal == 0 {
		return 0
	}
	// The goal is rounded up, so a plan may miss it by this much and still be within the limit.
	spare := goal - (outside + sum(sizes) - f.limit)
	for _, before := range [...]int{before, len(f.turns)} {
		f.planFor(f.turns[:before], goal)
		if f.need <= spare {
			return before
		}
	}
	return 0
}

// planFor plans ever harsher cuts in these turns, until they save as much as the goal.
func (f *fit) planFor(turns []measured, goal int) {
	f.need, f.covered, f.firstCut = goal, len(turns), len(turns)
	for i := range turns {
		turns[i].clipTo, turns[i].freed, turns[i].dropped, turns[i].note = 0, 0, false, false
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

// recentFrom returns the index at which the recent turns start. They are the last round, and as many
// rounds before it as fit in one step of the grid.
func (f *fit) recentFrom(turns []measured) int {
	recent, size := lastRound(turns), 0
	for i := recent - 1; i >= 0 && size+turns[i].size <= f.step; i-- {
		size += turns[i].size
		if turns[i].startsRound {
			recent = i
		}
	}
	return recent
}

// lastRound returns the index at which the last reply of the assistant starts, or zero.
func lastRound(turns []measured) int {
	for i, m := range slices.Backward(turns) {
		if m.startsRound && m.role == chain.Assistant {
			return i
		}
	}
	return 0
}

func (m *measured) planned() int { return cmp.Or(m.clipTo, m.size) }

// cutAt records a cut in the turn at index, and counts the signed thinking after it as saved.
func (f *fit) cutAt(index int) {
	for i := index + 1; i <= f.firstCut && i < f.covered; i++ {
		if m := &f.turns[i]; !m.dropped {
			f.need, m.freed = f.need-m.signed, m.signed
		}
	}
	f.firstCut = min(f.firstCut, index)
}

// clip plans to shorten the turns in f.turns[from:end] that have one of these roles, oldest first, but
// not below size.
func (f *fit) clip(from, end int, roles chain.Role, size int) {
	noteRoom := 2 * (len(f.Middle) + len(f.Medium))
	for i := from; i < end; i++ {
		m := &f.turns[i]
		to := max(size+m.freed, m.minSize+noteRoom, m.planned()-f.need)
		if f.need > 0 && m.role&roles != 0 && !m.dropped && to < m.planned() {
			f.need, m.clipTo = f.need-(m.planned()-to), to
			f.cutAt(i)
		}
	}
}

// dropRounds plans to drop the oldest rounds of turns[:end]. The first turn dropped becomes the note.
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
		case f.need <= 0 && m.startsRound:
			return
		case f.need <= 0 && !noted, m.dropped, m.protected, i == first, i == latest:
		default:
			f.need, m.dropped = f.need-(m.planned()-m.freed), true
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
	case m.dropped:
		t.Transcript().CountCut(t.Size())
		t.Drop(gone)
	case m.clipTo > 0:
		f.shorten(t, m.clipTo-m.minSize, clipped)
	default:
		return false
	}
	return true
}

// shorten cuts the clippable blocks of t down to room bytes. It reserves up to half of the room for
// text, and keeps the newest attachments that fit in the rest.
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
			f.replaceAttachment(b, reason)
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
