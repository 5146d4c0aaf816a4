package mw

import "github.com/turnwash/turnwash/chain"

// SplitCalls gives each call an assistant turn of its own, followed by its result,
// for templates that take one call at a time. What else the turn held stays with
// the first. It belongs after [PairToolCalls], and is for requests.
func SplitCalls() chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &splitCalls{next: next} }
}

type splitCalls struct {
	next    chain.Stage
	reply   *chain.Turn // with several calls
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

// flush goes by the order of the results, so that none of them moves.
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
