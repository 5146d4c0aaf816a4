package mw

import "github.com/turnwash/turnwash/chain"

// EarlierReasoning drops the reasoning of every turn but those of the tool loop
// in progress. With keepSigned, a turn that has signed reasoning keeps it all.
//
//go:noinline
func EarlierReasoning(keepSigned bool) chain.Middleware {
	strip := func(t *chain.Turn) {
		if !t.Has(chain.Thinking) || t.Role() != chain.Assistant {
			return
		}
		for b := range t.Blocks() {
			if keepSigned && b.Kind() == chain.Thinking && !b.Signature().Blank() {
				return
			}
		}
		for b := range t.Blocks() {
			if b.Kind() == chain.Thinking {
				dropBlock(b, "the reasoning is from an earlier turn; drop it")
			}
		}
	}
	return func(next chain.Stage) chain.Stage { return &earlierReasoning{next: next, strip: strip} }
}

type earlierReasoning struct {
	next   chain.Stage
	strip  func(*chain.Turn)
	held   chain.Queue // from the first reasoning since the user last spoke
	inLoop bool
}

func (s *earlierReasoning) ServeTurn(t *chain.Turn) error {
	if t.Role()&(chain.Assistant|chain.Result) != 0 {
		s.inLoop = t.Role() == chain.Result || t.Has(chain.Call) || t.Resumed()
	}
	if t.Role() == chain.User {
		if err := s.held.Flush(s.next, s.strip); err != nil {
			return err
		}
	} else if s.held.Len() > 0 || t.Has(chain.Thinking) {
		s.held.Push(t)
		return nil
	}
	return s.next.ServeTurn(t)
}

func (s *earlierReasoning) End() error {
	if s.inLoop {
		s.strip = nil
	}
	return s.held.End(s.next, s.strip)
}
