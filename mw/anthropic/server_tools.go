package anthropic

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// ServerTools repairs the use of tools that Anthropic runs itself. A server call without a result is
// dropped once the conversation has moved on. A server result without a call becomes text after
// texts.ToolOutput. Client calls move behind the server results of their turn.
func ServerTools(texts mw.Placeholders) chain.Middleware {
	label := texts.WithDefaults().ToolOutput
	return func(next chain.Stage) chain.Stage { return &serverTools{next: next, label: label} }
}

// caller is the member of a client call that names the server call whose code made it.
const caller = "caller.tool_id"

type serverTools struct {
	next  chain.Stage
	label string

	// All turns from the first server block on are held to the end, because the result of a server
	// call may come in a much later turn.
	held     chain.Queue
	calls    map[string]bool // the ids of the server calls, and whether each has a result
	callers  map[string]bool // the server calls that made a client call since the user last spoke
	lastRole chain.Role
	runStart int // the index in held at which the latest run of turns with one role starts
	finished int // how many held turns are old enough that a server call in them cannot still be running
}

func (s *serverTools) ServeTurn(t *chain.Turn) error {
	if s.calls == nil {
		if !t.Has(chain.ServerCall | chain.ServerResult) {
			return s.next.ServeTurn(t)
		}
		s.calls, s.callers = make(map[string]bool), make(map[string]bool)
	}
	if t.Role() != s.lastRole {
		s.lastRole, s.runStart = t.Role(), s.held.Len()
	}
	if t.Role() != chain.Result && t.First() != nil {
		s.finished = s.runStart
	}
	if t.Role() == chain.User && !t.Facts().Attached && len(s.callers) > 0 {
		s.callers = make(map[string]bool)
	}
	s.register(t)
	s.held.Push(t)
	return nil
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

func (s *serverTools) End() error {
	dropped := make(map[string]bool)
	return s.held.End(s.next, func(t *chain.Turn) {
		s.finished--
		for b := range t.Blocks() {
			switch id := b.ID().String(); {
			case b.Kind() == chain.ServerCall && s.finished >= 0 && !s.calls[id] && !s.callers[id]:
				dropped[id] = true
				b.Drop("the server call never got its result; drop it")
			case b.Kind() == chain.Call && b.Member(caller).Exists() && dropped[b.Member(caller).String()]:
				b.DeleteMember("caller", "the server call that made this call is gone; forget that it did")
			}
		}
		if t.Emptied() {
			t.Drop("nothing is left of the turn; drop it")
		}
	})
}
