package anthropic

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/whole"
)

// ServerTools repairs the use of tools that Anthropic runs itself. A server call without a result is
// dropped once the conversation has moved on. A server result without a call becomes text after
// texts.ToolOutput. Client calls move behind the server results of their turn.
func ServerTools(texts mw.Placeholders) chain.Middleware {
	label := texts.WithDefaults().ToolOutput
	hasServerBlock := func(t *chain.Turn) bool { return t.Has(chain.ServerCall | chain.ServerResult) }
	return whole.From(hasServerBlock, func(turns []*chain.Turn) []*chain.Turn {
		s := serverTools{label: label, calls: make(map[string]bool), callers: make(map[string]bool)}
		return s.repair(turns)
	})
}

// caller is the member of a client call that names the server call whose code made it.
const caller = "caller.tool_id"

type serverTools struct {
	label   string
	calls   map[string]bool // the ids of the server calls, and whether each has a result
	callers map[string]bool // the server calls that made a client call since the user last spoke
}

// register records the calls and results of t, and makes the repairs that need no later turn.
func (s *serverTools) register(t *chain.Turn) {
	var sawCall, misordered bool
	for b := range t.Blocks() {
		switch b.Kind() {
		case chain.Call:
			sawCall = true
			if id := b.Member(caller); id.Exists() {
				s.callers[id.String()] = true
			}
		case chain.ServerCall:
			s.calls[b.ID().String()] = false
		case chain.ServerResult:
			if _, ok := s.calls[b.ID().String()]; ok {
				s.calls[b.ID().String()], misordered = true, misordered || sawCall
			} else if !t.Transcript().Stateful() {
				b.ReplaceWithText(s.label+" "+string(b.Member("")), "the server result has no call; keep it as text")
			}
		default:
		}
	}
	for b := range t.Blocks() {
		if misordered && b.Kind() == chain.Call {
			t.Take(b, "a server result follows the client's call; move the call last")
		}
	}
}

// repair reads all turns before it drops a server call, because the result may come in a much later turn.
func (s *serverTools) repair(turns []*chain.Turn) (kept []*chain.Turn) {
	runStart := 0 // the index at which the latest run of turns with one role starts
	finished := 0 // how many turns are old enough that a server call in them cannot still be running
	for i, t := range turns {
		if t.Role() != turns[runStart].Role() {
			runStart = i
		}
		if t.Role() != chain.Result && t.First() != nil {
			finished = runStart
		}
		if t.Role() == chain.User && !t.Facts().Attached && len(s.callers) > 0 {
			s.callers = make(map[string]bool)
		}
		s.register(t)
	}
	dropped, kept := make(map[string]bool), turns[:0]
	for i, t := range turns {
		for b := range t.Blocks() {
			switch id := b.ID().String(); {
			case b.Kind() == chain.ServerCall && i < finished && !s.calls[id] && !s.callers[id]:
				dropped[id] = true
				b.Drop("the server call never got its result; drop it")
			case b.Kind() == chain.Call && b.Member(caller).Exists() && dropped[b.Member(caller).String()]:
				b.DeleteMember("caller", "the server call that made this call is gone; forget that it did")
			}
		}
		if t.Emptied() {
			t.Drop("nothing is left of the turn; drop it")
		} else {
			kept = append(kept, t)
		}
	}
	return kept
}
