package mw

import "github.com/turnwash/turnwash/chain"

// SplitCalls gives each call an assistant turn of its own, followed by its result, for chat templates
// that take one call at a time. The turn's other blocks stay with the first call. The rule is for
// requests, and belongs after [PairToolCalls].
func SplitCalls() chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &splitCalls{next: next} }
}

type splitCalls struct {
	next  chain.Stage
	round []*chain.Turn // an assistant turn with several calls, and the results that have followed it
}

func (s *splitCalls) ServeTurn(t *chain.Turn) error {
	if len(s.round) > 0 && t.Role() == chain.Result {
		s.round = append(s.round, t)
		return nil
	}
	if err := pass(s.next, split(s.round)...); err != nil {
		return err
	}
	if s.round = s.round[:0]; countBlocks(t, isCall) < 2 {
		return s.next.ServeTurn(t)
	}
	s.round = append(s.round, t)
	return nil
}

func (s *splitCalls) End() error { return end(s.next, split(s.round)...) }

// split returns the turns that take the place of a round. The calls take the order of their results, so that no
// result has to move.
func split(round []*chain.Turn) (sequence []*chain.Turn) {
	const reason = "the target takes one call at a time; give the call a turn of its own"
	var first *chain.Block
	for _, t := range round {
		switch call := t.Call(); {
		case call == nil || call.Turn() != round[0] || call == first:
		case first == nil:
			first = call
		default:
			own := t.Transcript().NewTurn(chain.Assistant, "", reason)
			own.Take(call, reason)
			sequence = append(sequence, own)
		}
		sequence = append(sequence, t)
	}
	return sequence
}
