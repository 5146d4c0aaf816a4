package anthropic

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// ThinkingLast appends texts.NoReply to an assistant message that ends in thinking. The server joins
// adjacent assistant turns, so only the last of them needs it.
func ThinkingLast(texts mw.Placeholders) chain.Middleware {
	text := texts.WithDefaults().NoReply
	return func(next chain.Stage) chain.Stage { return &thinkingLast{next: next, text: text} }
}

type thinkingLast struct {
	next chain.Stage
	text string
	held *chain.Turn
}

func (s *thinkingLast) ServeTurn(t *chain.Turn) error {
	if s.held != nil {
		if err := s.release(t.Role() != chain.Assistant || t.First() == nil); err != nil {
			return err
		}
	}
	last := t.Last()
	if t.Role() == chain.Assistant && last != nil && last.Kind() == chain.Thinking && last.Text() != nil {
		s.held = t
		return nil
	}
	return s.next.ServeTurn(t)
}

func (s *thinkingLast) release(endsMessage bool) error {
	t := s.held
	s.held = nil
	if endsMessage {
		t.AppendText(s.text, "the assistant message ends in thinking; add text after it")
	}
	return s.next.ServeTurn(t)
}

func (s *thinkingLast) End() error {
	if s.held != nil {
		if err := s.release(!s.held.Resumed()); err != nil {
			return err
		}
	}
	return s.next.End()
}
