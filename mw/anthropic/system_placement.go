package anthropic

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/whole"
)

// SystemPlacement puts system messages where Claude accepts them: after a user turn and before the
// assistant. Those at the start of the history join the system prompt. Others move behind the user
// turns that follow them. A system message with no user turn beside it becomes user text.
func SystemPlacement() chain.Middleware { return whole.Request(placeSystemTurns) }

func placeSystemTurns(turns []*chain.Turn) []*chain.Turn {
	var (
		placed, held = turns[:0], make([]*chain.Turn, 0, 8)
		started      bool // a turn with another role has been placed
		afterUser    bool // a system message may follow the latest such turn
		overtaken    bool // a user turn or result was placed ahead of the held turns
	)
	release := func() {
		for _, t := range held {
			if overtaken {
				t.Move("the system message precedes a user turn; slide it past")
			} else if !afterUser && t.First() != nil && (started || !t.Transcript().Stateful()) {
				t.Recast(chain.User, "the system message follows no user turn; make it user text")
			}
		}
		placed, held, overtaken = append(placed, held...), held[:0], false
	}
	for _, t := range turns {
		switch opens := !started && t.First() != nil; {
		case t.Role()&(chain.User|chain.Result) != 0:
			placed, started, afterUser, overtaken = append(placed, t), true, true, len(held) > 0
		case t.Role() != chain.System:
			release()
			placed, started, afterUser = append(placed, t), true, t.Last() != nil && t.Last().Kind() == chain.ServerResult
		case t.First() == nil && len(held) == 0, // it only carries settings, and may stand anywhere
			opens && t.Transcript().IsList(): // there is no request, whose system prompt could take it
			placed = append(placed, t)
		case opens && canLift(t):
			lift(t)
		default:
			held = append(held, t)
		}
	}
	release()
	return placed
}

// canLift reports whether t is plain text, in a request that holds the whole history.
func canLift(t *chain.Turn) bool {
	return !t.Has(^chain.Text) && !t.HasUnknown() && !t.Transcript().Stateful() && !t.Transcript().IsSession()
}

// lift moves the blocks of t to the system prompt.
func lift(t *chain.Turn) {
	const reason = "a system message opens the history; move it to the system prompt"
	prompt := t.Transcript().SystemPrompt()
	if only := prompt.First(); only != nil && only == prompt.Last() && only.Kind() == chain.Text && only.Text().Blank() {
		only.Drop(reason)
	}
	for b := range t.Blocks() {
		prompt.Take(b, reason)
	}
	t.Drop("nothing is left of the system message; drop it")
}
