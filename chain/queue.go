package chain

// A Queue holds turns for a stage, first in, first out, without allocating. The zero Queue is
// empty.
//
// When a long session takes too much memory, the queue frees unedited turns and reads them from the
// file again in Pop. A stage must therefore keep no other reference to a session's turn while the
// turn is queued.
type Queue struct {
	head, tail *Turn
	length     int
}

// Len returns the number of turns held.
func (q *Queue) Len() int { return q.length }

// Push takes ownership of t and adds it to the end of the queue.
func (q *Queue) Push(t *Turn) {
	q.length++
	// To save memory, replace t by a placeholder that holds only its number. Consecutive turns
	// share a placeholder.
	if tr := t.tr; tr.IsSession() && !t.edited && tr.codec.Crowded() {
		seq := t.facts.Seq
		tr.retire(t)
		if last := q.tail; last != nil && last.state == parked && last.facts.Seq+last.parked == seq {
			last.parked++
			return
		}
		t = tr.newTurn(Facts{Seq: seq})
		t.state, t.parked = parked, 1
	}
	t.next = nil
	if q.tail == nil {
		q.head = t
	} else {
		q.tail.next = t
	}
	q.tail = t
}

// Pop returns the turn held longest. The queue must not be empty.
func (q *Queue) Pop() (*Turn, error) {
	t := q.head
	q.length--
	if t.parked <= 1 {
		q.head = t.next
		if q.head == nil {
			q.tail = nil
		}
	}
	if t.state != parked {
		return t, nil
	}
	tr, seq := t.tr, t.facts.Seq
	t.facts.Seq++
	t.parked--
	if t.parked == 0 {
		tr.retire(t)
	}
	t, err := tr.codec.Reread(seq)
	tr.abort(err)
	return t, err
}

// Flush passes all the turns to next. If edit is not nil, it is called on each turn first, and may
// drop the turn.
func (q *Queue) Flush(next Stage, edit func(*Turn)) error {
	for q.length > 0 {
		t, err := q.Pop()
		if err != nil {
			return err
		}
		if edit != nil {
			edit(t)
		}
		if t.state != live {
			continue
		}
		if err := next.ServeTurn(t); err != nil {
			return err
		}
	}
	return nil
}

// End calls Flush and then next.End. A stage calls it from its own End method.
func (q *Queue) End(next Stage, edit func(*Turn)) error {
	if err := q.Flush(next, edit); err != nil {
		return err
	}
	return next.End()
}
