package mw

import "github.com/turnwash/turnwash/chain"

// SplitCalls gives each call an assistant turn of its own, followed by its result, for chat templates
// that take one call at a time. The turn's other blocks stay with the first call. The rule is for
// requests, and belongs after [PairToolCalls].
func SplitCalls() chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &splitCalls{next: next} }
}

type splitCalls struct {
	next    chain.Stage
	reply   *chain.Turn // an assistant turn with several calls, held until its results have come
	results []*chain.Turn
}

func (s *splitCalls) ServeTurn(t *chain.Turn) error {
	if s.reply != nil && t.Role() == chain.Result {
		s.results = append(s.results, t)
		return nil
	}
	if err := s.flush(); err != nil {
		return err
	}
	calls := 0
	for b := range t.Blocks() {
		if b.Kind() == chain.Call {
			calls++
		}
	}
	if calls < 2 {
		return s.next.ServeTurn(t)
	}
	s.reply = t
	return nil
}

// flush splits the held turn and sends it. The calls take the order of their results, so that no
// result has to move.
func (s *splitCalls) flush() error {
	if s.reply == nil {
		return nil
	}
	const reason = "the target takes one call at a time; give the call a turn of its own"
	sequence := []*chain.Turn{s.reply}
	var first *chain.Block
	for _, result := range s.results {
		switch call := result.Call(); {
		case call == nil || call.Turn() != s.reply || call == first:
		case first == nil:
			first = call
		default:
			own := result.Transcript().NewTurn(chain.Assistant, "", reason)
			own.Take(call, reason)
			sequence = append(sequence, own)
		}
		sequence = append(sequence, result)
	}
	s.reply, s.results = nil, s.results[:0]
	for _, t := range sequence {
		if err := s.next.ServeTurn(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *splitCalls) End() error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.next.End()
}
