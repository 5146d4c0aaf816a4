package mw

import "github.com/turnwash/turnwash/chain"

// SystemFirst moves a history's only system turn to its start, unless a system prompt stands
// outside the history at this member. One that ends the history after a reply stays, since it is
// what the model must answer.
func SystemFirst(promptMember string) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &systemFirst{next: next, promptMember: promptMember} }
}

type systemFirst struct {
	next         chain.Stage
	promptMember string
	passes       bool // nothing is to move
	before       chain.Queue
	system       *chain.Turn
	after        chain.Queue
	followsReply bool
}

func (s *systemFirst) ServeTurn(t *chain.Turn) error {
	isSystem := t.Role() == chain.System
	switch {
	case s.passes:
	case isSystem && (s.system != nil || s.before.Len() == 0), s.promptMember != "" && !t.Transcript().Member(s.promptMember).Empty():
		s.passes = true
		if err := s.flush(); err != nil {
			return err
		}
	case isSystem:
		s.system = t
		return nil
	case s.system == nil:
		s.followsReply = t.Role() == chain.Assistant
		s.before.Push(t)
		return nil
	default:
		s.after.Push(t)
		return nil
	}
	return s.next.ServeTurn(t)
}

func (s *systemFirst) flush() error {
	if err := s.before.Flush(s.next, nil); err != nil {
		return err
	}
	if err := pass(s.next, &s.system); err != nil {
		return err
	}
	return s.after.Flush(s.next, nil)
}

func (s *systemFirst) End() error {
	if s.system != nil && s.system.First() != nil && (!s.followsReply || s.after.Len() > 0) {
		s.system.Move("the target wants the system prompt first; move it there")
		if err := pass(s.next, &s.system); err != nil {
			return err
		}
	}
	if err := s.flush(); err != nil {
		return err
	}
	return s.next.End()
}
