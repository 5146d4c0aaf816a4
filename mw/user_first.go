package mw

import "github.com/turnwash/turnwash/chain"

// UserFirst adds a user turn with texts.Opening if the first turn after the system turns is the
// assistant's, or if there are only system turns. With onlyCalls, it does so only if the assistant
// starts the history by calling a tool.
func UserFirst(texts Placeholders, onlyCalls bool) chain.Middleware {
	text := texts.WithDefaults().Opening
	return func(next chain.Stage) chain.Stage { return &userFirst{next: next, text: text, onlyCalls: onlyCalls} }
}

type userFirst struct {
	next            chain.Stage
	tr              *chain.Transcript
	text            string
	onlyCalls, done bool
	held            chain.Queue // the opening assistant turns
}

func (s *userFirst) ServeTurn(t *chain.Turn) error {
	s.tr = t.Transcript()
	switch {
	case s.done, t.Role() == chain.System && s.held.Len() == 0:
		return s.next.ServeTurn(t)
	case t.Role() != chain.Assistant || s.tr.Stateful():
	case s.onlyCalls && !t.Has(chain.Call):
		s.held.Push(t)
		return nil
	default:
		opening := s.tr.NewTurn(chain.User, s.text, "the history opens with the assistant; put a user turn first")
		if err := s.next.ServeTurn(opening); err != nil {
			return err
		}
	}
	s.done = true
	s.held.Push(t)
	return s.held.Flush(s.next, nil)
}

func (s *userFirst) End() error {
	if s.tr != nil && !s.done && !s.onlyCalls && !s.tr.Stateful() {
		s.held.Push(s.tr.NewTurn(chain.User, s.text, "the history has only system messages; add a user turn"))
	}
	return s.held.End(s.next, nil)
}
