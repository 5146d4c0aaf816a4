package anthropic

import "github.com/turnwash/turnwash/chain"

// SystemPlacement puts system messages where Claude takes them: after a user turn
// and before the assistant. Leading ones join the system prompt, others slide past
// the user turns after them, and one that has no such turn becomes user text.
func SystemPlacement() chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &systemPlacement{next: next} }
}

type systemPlacement struct {
	next      chain.Stage
	held      chain.Queue
	lifted    []byte // the blocks for the system prompt, each after a comma
	tr        *chain.Transcript
	started   bool // a turn has been passed on
	afterUser bool // a system message may follow that turn
	slid      bool // the held turns have been overtaken
}

func (s *systemPlacement) ServeTurn(t *chain.Turn) error {
	switch role := t.Role(); {
	case role == chain.System && t.First() == nil:
		// It only carries settings, and may stand anywhere.
		if s.held.Len() > 0 {
			s.held.Push(t)
			return nil
		}
		return s.next.ServeTurn(t)
	case role == chain.System && !s.started && !t.Has(^chain.Text) && !t.Transcript().Stateful():
		s.lift(t)
		return nil
	case role == chain.System:
		s.held.Push(t)
		return nil
	case role&(chain.User|chain.Result) != 0:
		s.slid, s.afterUser = s.held.Len() > 0, true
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
	defer func() { s.slid = false }()
	return s.held.Flush(s.next, func(t *chain.Turn) {
		switch {
		case s.slid:
			t.Move("the system message precedes a user turn; slide it past")
		case !s.afterUser && t.First() != nil && (s.started || !t.Transcript().Stateful()):
			t.Recast(chain.User, "the system message follows no user turn; make it user text")
		}
	})
}

func (s *systemPlacement) lift(t *chain.Turn) {
	for b := range t.Blocks() {
		s.lifted = appendBlock(s.lifted, b.Member(""))
	}
	s.tr = t.Transcript()
	t.Drop("a system message opens the history; take it out")
}

// appendBlock appends a comma and a text block, which may be given as its string.
func appendBlock(list []byte, v chain.Value) []byte {
	if !v.IsString() {
		return append(append(list, ','), v...)
	}
	return append(append(append(list, `,{"type":"text","text":`...), v...), '}')
}

func (s *systemPlacement) End() error {
	if s.lifted != nil {
		var list []byte
		if prompt := s.tr.Member("system"); prompt.IsString() && !prompt.Blank() {
			list = appendBlock(list, prompt)
		}
		for block := range s.tr.Object().Elements("system") {
			list = appendBlock(list, block.Member(""))
		}
		list = append(append(list, s.lifted...), ']')
		list[0] = '['
		s.tr.SetMember("system", list, "a system message opened the history; add it to the system prompt")
	}
	if err := s.flush(); err != nil {
		return err
	}
	return s.next.End()
}
