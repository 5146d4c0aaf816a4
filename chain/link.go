package chain

// unattributed is the rule that a change is reported under when no rule is running.
var unattributed = Rule{Name: "chain"}

// A link wraps the stage of one rule. It tells the transcript which rule is running, so that edits
// are reported under the right name.
type link struct {
	tr     *Transcript
	rule   *Rule
	stage  Stage
	next   *link
	place  Place // where the last turn that the stage received stood in the input
	faults bool  // see [Transcript.MarkFaults]
	ended  bool  // a stage may release its state in End, so it must get no turn afterwards

	// visitor is set if the stage came from [EachTurn], [EachBlock], [EachText] or [Once]. A
	// visitor never holds a turn back, so ServeTurn runs consecutive visitors in a loop instead of
	// through nested calls. Most turns match few of them.
	visitor *visitor
	roles   Role // the visitor's, kept here so that the loop reads only the links
	kinds   Kind
}

// start creates the rule's stage. If the stage is a visitor, start also runs its once function.
func (l *link) start(next *link) {
	l.next, l.stage = next, l.rule.Middleware(next)
	v, ok := l.stage.(*visitor)
	if !ok {
		return
	}
	if v.next == Stage(next) { // false if the rule has put a stage of its own after the visitor
		l.visitor, l.roles, l.kinds = v, v.roles, v.kinds
	}
	v.start(l.tr)
}

func (l *link) ServeTurn(t *Turn) error {
	if t.state != live {
		return nil
	}
	tr := l.tr
	if l.ended {
		tr.fail("passed on a turn after the end")
		return tr.err
	}
	caller := tr.running
	for ; l.visitor != nil; l = l.next {
		if !t.matches(l.roles, l.kinds) {
			continue
		}
		tr.running = l
		l.visitor.visit(t)
		if t.state != live {
			tr.running = caller
			return nil
		}
	}
	tr.running, t.holder, l.place = l, l, t.place
	tr.Fail(l.stage.ServeTurn(t))
	tr.running = caller
	return tr.err
}

func (l *link) End() error {
	if l.ended {
		return nil
	}
	l.ended = true
	caller := l.tr.running
	l.tr.running = l
	l.tr.Fail(l.stage.End())
	l.tr.running = caller
	return l.tr.err
}

// entrance is the stage before the first rule.
type entrance struct{ *Transcript }

func (e entrance) ServeTurn(t *Turn) (err error) {
	defer e.catch(&err)
	if e.err != nil {
		return e.err
	}
	return e.links[0].ServeTurn(t)
}

func (e entrance) End() (err error) {
	defer e.catch(&err)
	if e.err != nil {
		return e.err
	}
	return e.links[0].End()
}

// exit is the last stage before the sink. It adds to the report the turns that a rule reordered or
// swallowed without calling Move or Drop.
type exit struct{ *Transcript }

func (e exit) ServeTurn(t *Turn) error {
	if e.err != nil {
		return e.err
	}
	if !t.placed {
		if t.facts.Seq < e.lastSeq {
			t.Move("a rule held the turn back; send it later")
		}
		e.lastSeq = max(e.lastSeq, t.facts.Seq)
	}
	e.retire(t)
	e.abort(e.sink.ServeTurn(t))
	return e.err
}

func (e exit) End() error {
	if e.err != nil {
		return e.err
	}
	if e.pool.live > 0 {
		for t := range e.pool.turns.all() {
			if t.state == live && t.holder != nil {
				e.running = t.holder
				t.Drop("the rule did not pass the turn on; drop it")
			}
		}
	}
	e.abort(e.sink.End())
	return e.err
}
