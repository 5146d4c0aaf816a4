package mw

import "github.com/turnwash/turnwash/chain"

// MergeLastReplies merges the assistant turns that end a transcript, for servers
// that continue the last one and refuse more than one.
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
