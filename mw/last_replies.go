package mw

import "github.com/turnwash/turnwash/chain"

// MergeLastReplies merges the assistant turns at the end of a transcript. It is for servers that
// continue a final assistant turn, but refuse two or more of them.
func MergeLastReplies() chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &lastReplies{next: next} }
}

type lastReplies struct {
	next chain.Stage
	held chain.Queue
}

func (s *lastReplies) ServeTurn(t *chain.Turn) error {
	s.held.Push(t)
	if t.Role() == chain.Assistant {
		return nil
	}
	return s.held.Flush(s.next, nil)
}

func (s *lastReplies) End() error { return s.held.End(MergeTurns(chain.Assistant)(s.next), nil) }
