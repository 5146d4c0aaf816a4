package chain

// unattributed stands for the rule behind a change that none declared.
var unattributed = Rule{Name: "chain"}

// A link is the entrance to one rule. It tells the transcript which rule is
// running, so that edits are reported under the right name.
type link struct {
	tr    *Transcript
	rule  *Rule
	stage Stage
	next  *link
	place Place // of the turn that entered last
	ended bool  // stages pool their state at the end, so nothing may reach them after it

	// visitor is set if the stage came from [EachTurn], [EachBlock], [EachText] or [Once]. A
	// visitor never holds a turn back, so ServeTurn runs consecutive visitors in a loop instead of
	// through nested calls. Most turns match few of them, and without the loop a request takes 8 to
	// 16% longer.
	visitor *visitor
}

func (l *link) start(next *link) {
	l.next, l.stage = next, l.rule.Middleware(next)
	v, ok := l.stage.(*visitor)
	if !ok {
		return
	}
	if v.next == Stage(next) {
		l.visitor = v
	}
	l.tr.running = l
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
		if !l.visitor.matches(t) {
			continue
		}
		tr.running = l
		l.visitor.visit(t)
		if t.state != live {
			tr.running = caller
			return nil
		}
	}
	tr.running, t.holder, l.place = l, l, t.origin.Place
	err := l.stage.ServeTurn(t)
	tr.running = caller
	return err
}

func (l *link) End() error {
	if l.ended {
		return nil
	}
	l.ended = true
	caller := l.tr.running
	l.tr.running = l
	err := l.stage.End()
	l.tr.running = caller
	return err
}

// exit stands before the sink. It reports what rules did to the stream of
// turns without saying so.
type exit struct {
	tr   *Transcript
	sink Stage
	last int // the highest Seq so far among turns still in their place
}

func (e *exit) ServeTurn(t *Turn) error {
	if e.tr.err != nil {
		return e.tr.err
	}
	if !t.placed {
		if t.facts.Seq < e.last {
			t.Move("a rule held the turn back; send it later")
		}
		e.last = max(e.last, t.facts.Seq)
	}
	e.tr.retire(t)
	return e.sink.ServeTurn(t)
}

func (e *exit) End() error {
	if e.tr.err != nil {
		return e.tr.err
	}
	if e.tr.pool.live > 0 {
		for t := range e.tr.pool.turns.all() {
			if t.state == live && t.holder != nil {
				e.tr.running = t.holder
				t.Drop("the rule did not pass the turn on; drop it")
			}
		}
	}
	return e.sink.End()
}
