package mw

import "github.com/turnwash/turnwash/chain"

// closeRound ends the current round, because a turn has come that is not part of it.
// If a call is still open, the round joins the backlog to wait for a late result.
func (s *pairer) closeRound() error {
	r := s.current
	if r == nil {
		return nil
	}
	s.current = nil
	if r.firstOpen() == nil {
		return s.finishRound(r, s.sendOrQueue)
	}
	s.indexStandIns()
	s.indexCalls(r, true)
	s.backlog = append(s.backlog, r)
	return s.sendReadyRounds()
}

// send passes on a turn that is not part of any round.
func (s *pairer) send(t *chain.Turn) error {
	s.lastRole, s.resultGone = t.Role(), false
	if err := s.sendOrQueue(t); err != nil {
		return err
	}
	return s.sendReadyRounds()
}

// sendOrQueue passes t to the next stage, unless t has to wait behind the backlog.
func (s *pairer) sendOrQueue(t *chain.Turn) error {
	if len(s.backlog) == 0 {
		return s.next.ServeTurn(t)
	}
	s.queue.Push(t)
	s.backlog[len(s.backlog)-1].queued++
	return nil
}

// sendReadyRounds sends the backlog up to the first round for which a result may still come.
func (s *pairer) sendReadyRounds() error {
	for len(s.backlog) > 0 && !s.awaitsResult(s.backlog[0]) {
		if err := s.sendOldestRound(); err != nil {
			return err
		}
	}
	return nil
}

// sendOldestRound sends the first round of the backlog, and the turns queued behind it.
func (s *pairer) sendOldestRound() error {
	r, queued := s.backlog[0], s.backlog[0].queued
	s.backlog[0], s.backlog = nil, s.backlog[1:]
	if err := s.finishRound(r, s.next.ServeTurn); err != nil {
		return err
	}
	for range queued {
		t, err := s.queue.Pop()
		if err != nil {
			return err
		}
		if err := s.next.ServeTurn(t); err != nil {
			return err
		}
	}
	return nil
}

// awaitsResult reports whether a result may still come for r. On the way it closes the
// calls for which none can come, so that they are not asked about again.
func (s *pairer) awaitsResult(r *round) bool {
	for slot := r.firstOpen(); slot != nil; slot = r.firstOpen() {
		if s.resultAhead(slot.call) {
			return true
		}
		slot.closed = true
	}
	return false
}

// resultAhead reports whether the input, from the latest turn on, may hold a result for call.
func (s *pairer) resultAhead(call *chain.Block) bool {
	return s.tr.ResultAhead(call.ID(), s.seq-1) || s.ByName && s.tr.ResultAhead(call.Name(), s.seq-1)
}
