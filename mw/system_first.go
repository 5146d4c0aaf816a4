package mw

import "github.com/turnwash/turnwash/chain"

// SystemFirst moves the system turn of a history to the start, if there is only one. It does nothing
// if the request has a system prompt in the member promptMember. A system turn that ends the history
// after an assistant turn also stays, because the model has to answer it.
func SystemFirst(promptMember string) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &systemFirst{next: next, promptMember: promptMember} }
}

type systemFirst struct {
	next         chain.Stage
	promptMember string
	done         bool // nothing will be moved, so turns pass straight through
	before       chain.Queue
	system       *chain.Turn
	after        chain.Queue
	followsReply bool // the last turn in before is the assistant's
}

func (s *systemFirst) ServeTurn(t *chain.Turn) error {
	isSystem := t.Role() == chain.System
	switch {
	case s.done:
	case isSystem && (s.system != nil || s.before.Len() == 0),
		s.promptMember != "" && !t.Transcript().Member(s.promptMember).Empty():
		s.done = true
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
