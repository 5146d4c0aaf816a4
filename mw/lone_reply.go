package mw

import "github.com/turnwash/turnwash/chain"

// LoneReply puts a user turn with texts.Opening before a history that has only assistant turns. It is for
// servers that take a final assistant turn as a prefill, and would be left with no message to render.
func LoneReply(texts Placeholders) chain.Middleware {
	text := texts.WithDefaults().Opening
	return func(next chain.Stage) chain.Stage { return &loneReply{next: next, text: text} }
}

type loneReply struct {
	next chain.Stage
	text string
	held chain.Queue
	done bool // a turn with another role has come
}

func (s *loneReply) ServeTurn(t *chain.Turn) error {
	s.done = s.done || t.Role() != chain.Assistant
	s.held.Push(t)
	if !s.done {
		return nil
	}
	return s.held.Flush(s.next, nil)
}

func (s *loneReply) End() error {
	return s.held.End(UserFirst(Placeholders{Opening: s.text}, false)(s.next), nil)
}
