package chain

// A Queue holds turns for a stage, first in, first out, without allocating.
// When a long session fills memory, unedited turns give their bytes back and
// are read again on their way out: so a stage must not keep other references to
// a session's turns while they are queued. The zero Queue is empty.
type Queue struct {
	head, tail *Turn
	length     int
}

// Len returns the number of turns held.
func (q *Queue) Len() int { return q.length }

// Push takes t and holds it last.
func (q *Queue) Push(t *Turn) {
	q.length++
	if tr := t.tr; tr.streamer != nil && !t.edited && tr.streamer.Crowded() {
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
	return tr.streamer.Reread(seq)
}

// Flush passes all the turns to next. If edit is not nil it sees each first.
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

// End is Flush for the End of a stage: it then ends next.
func (q *Queue) End(next Stage, edit func(*Turn)) error {
	if err := q.Flush(next, edit); err != nil {
		return err
	}
	return next.End()
}
