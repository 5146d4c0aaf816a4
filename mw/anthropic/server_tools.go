package anthropic

import "github.com/turnwash/turnwash/chain"

// ServerTools mends the use of tools that Anthropic runs itself. A call whose
// result never came goes once the conversation has moved on, a result without a
// call becomes text after the label, and client calls move behind the results.
func ServerTools(label string) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &serverTools{next: next, label: label} }
}

// caller is the id of the server call whose code made a client call.
const caller = "caller.tool_id"

type serverTools struct {
	next  chain.Stage
	label string

	// From the first server block on, turns wait for the end: a result may open a
	// much later turn.
	held     chain.Queue
	calls    map[string]bool // whether each is answered
	callers  map[string]bool // the calls whose code has called the client since the user spoke
	lastRole chain.Role
	// settled is how many held turns the conversation has moved on from.
	settled, runStart int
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
		s.settled = s.runStart
	}
	if t.Role() == chain.User && !t.Facts().Attached && len(s.callers) > 0 {
		s.callers = make(map[string]bool)
	}
	s.register(t)
	s.held.Push(t)
	return nil
}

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
		s.settled--
		for b := range t.Blocks() {
			switch {
			case b.Kind() == chain.ServerCall && s.settled >= 0 && !s.calls[b.ID().String()] && !s.callers[b.ID().String()]:
				dropped[b.ID().String()] = true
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
