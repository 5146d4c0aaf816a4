package mw

import "github.com/turnwash/turnwash/chain"

// EarlierReasoning drops the reasoning of every turn except the turns of the tool loop in progress.
// With keepSigned, a turn that has any signed reasoning keeps all its reasoning.
func EarlierReasoning(keepSigned bool) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &earlierReasoning{next: next, keepSigned: keepSigned} }
}

type earlierReasoning struct {
	next       chain.Stage
	keepSigned bool
	held       chain.Queue // the turns since the user last spoke, from the first with reasoning on
	inLoop     bool        // the model has not given its final answer yet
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
		return s.held.End(s.next, nil)
	}
	return s.held.End(s.next, s.strip)
}

func (s *earlierReasoning) strip(t *chain.Turn) {
	if !t.Has(chain.Thinking) || t.Role() != chain.Assistant || s.keepSigned && countBlocks(t, isSignedThinking) > 0 {
		return
	}
	for b := range t.BlocksOf(chain.Thinking) {
		dropBlock(b, "the reasoning is from an earlier turn; drop it")
	}
}
