package mw

import "github.com/turnwash/turnwash/chain"

// closeRound ends the current round, because a turn has come that is not part of it.
// If a call is still open, the round joins the backlog to wait for a late result.
func (s *pairer) closeRound() {
	r := s.current
	s.current = nil
	switch {
	case r == nil:
	case r.firstOpen() == nil:
		s.finishRound(r, s.sendOrQueue)
	default:
		s.indexStandIns()
		s.indexCalls(r, true)
		s.backlog = append(s.backlog, r)
		s.sendReadyRounds()
	}
}

// send passes on a turn that is not part of any round.
func (s *pairer) send(t *chain.Turn) {
	s.lastRole, s.resultGone = t.Role(), false
	s.sendOrQueue(t)
	s.sendReadyRounds()
}

// sendOrQueue passes t to the next stage, unless t has to wait behind the backlog.
func (s *pairer) sendOrQueue(t *chain.Turn) {
	if len(s.backlog) == 0 {
		s.sendNow(t)
	} else {
		s.backlog[len(s.backlog)-1].behind.Push(t)
	}
}

func (s *pairer) sendNow(t *chain.Turn) {
	if s.err == nil {
		s.err = s.next.ServeTurn(t)
	}
}

// sendReadyRounds sends the backlog up to the first round for which a result may still come.
func (s *pairer) sendReadyRounds() {
	for len(s.backlog) > 0 && !s.awaitsResult(s.backlog[0]) {
		s.sendOldestRound()
	}
}

// sendOldestRound sends the first round of the backlog, and the turns queued behind it.
func (s *pairer) sendOldestRound() {
	r := s.backlog[0]
	s.backlog[0], s.backlog = nil, s.backlog[1:]
	s.finishRound(r, s.sendNow)
	if s.err == nil {
		s.err = r.behind.Flush(s.next, nil)
	}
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
