package anthropic

import "github.com/turnwash/turnwash/chain"

// ServerTools mends the use of tools that Anthropic runs itself. A call whose
// result never came goes once the conversation has moved on, a result without a
// call becomes text after the label, and client calls move behind the results.
func ServerTools(label string) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &serverTools{next: next, label: label} }
}

type serverTools struct {
	next  chain.Stage
	label string

	// From the first server block on, turns wait for the end: a result may open a
	// much later turn.
	held     chain.Queue
	calls    map[string]bool // whether each is answered
	lastRole chain.Role
	// settled is how many held turns the conversation has moved on from.
	settled, runStart int
}

func (s *serverTools) ServeTurn(t *chain.Turn) error {
	if s.calls == nil {
		if !t.Has(chain.ServerCall | chain.ServerResult) {
			return s.next.ServeTurn(t)
		}
		s.calls = make(map[string]bool)
	}
	if t.Role() != s.lastRole {
		s.lastRole, s.runStart = t.Role(), s.held.Len()
	}
	if t.Role() != chain.Result && t.First() != nil {
		s.settled = s.runStart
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
	return s.held.End(s.next, func(t *chain.Turn) {
		s.settled--
		if s.settled < 0 || !t.Has(chain.ServerCall) {
			return
		}
		for b := range t.Blocks() {
			if b.Kind() == chain.ServerCall && !s.calls[b.ID().String()] {
				b.Drop("the server call never got its result; drop it")
			}
		}
		if t.First() == nil {
			t.Drop("nothing is left of the turn; drop it")
		}
	})
}
