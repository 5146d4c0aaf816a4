package anthropic

import "github.com/turnwash/turnwash/chain"

// SystemPlacement puts system messages where Claude accepts them: after a user turn and before the
// assistant. Those at the start of the history join the system prompt. Others move behind the user
// turns that follow them. A system message with no user turn beside it becomes user text.
func SystemPlacement() chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &systemPlacement{next: next} }
}

type systemPlacement struct {
	next      chain.Stage
	held      chain.Queue
	started   bool // a turn has been passed on
	afterUser bool // a system message may follow the latest turn passed on
	overtaken bool // a user turn or result was passed on ahead of the held turns
}

func (s *systemPlacement) ServeTurn(t *chain.Turn) error {
	switch role := t.Role(); {
	case role == chain.System && t.First() == nil:
		// A system message without content only carries settings, and may stand anywhere.
		if s.held.Len() > 0 {
			s.held.Push(t)
			return nil
		}
		return s.next.ServeTurn(t)
	case role == chain.System && !s.started && t.Transcript().IsList():
		return s.next.ServeTurn(t) // there is no request, whose system prompt could take it
	case role == chain.System && !s.started && canLift(t):
		lift(t)
		return nil
	case role == chain.System:
		s.held.Push(t)
		return nil
	case role&(chain.User|chain.Result) != 0:
		s.overtaken, s.afterUser = s.held.Len() > 0, true
	default:
		if err := s.flush(); err != nil {
			return err
		}
		s.afterUser = t.Last() != nil && t.Last().Kind() == chain.ServerResult
	}
	s.started = true
	return s.next.ServeTurn(t)
}

func (s *systemPlacement) flush() error {
	if s.held.Len() == 0 {
		return nil
	}
	defer func() { s.overtaken = false }()
	return s.held.Flush(s.next, func(t *chain.Turn) {
		switch {
		case s.overtaken:
			t.Move("the system message precedes a user turn; slide it past")
		case !s.afterUser && t.First() != nil && (s.started || !t.Transcript().Stateful()):
			t.Recast(chain.User, "the system message follows no user turn; make it user text")
		}
	})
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

func (s *systemPlacement) End() error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.next.End()
}
