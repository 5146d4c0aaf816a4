package chain

// EachTurn returns middleware that calls visit on every turn with one of the
// roles, and passes the turn on unless visit dropped it.
func EachTurn(roles Role, visit func(*Turn)) Middleware {
	return visitor{roles: roles, visit: visit}.wrap
}

// EachBlock returns middleware that calls visit on every block of one of the
// kinds, in turns with one of the roles.
func EachBlock(roles Role, kinds Kind, visit func(*Block)) Middleware {
	return visitor{roles: roles, kinds: kinds, visit: func(t *Turn) { t.visitBlocks(kinds, visit) }}.wrap
}

func (t *Turn) visitBlocks(kinds Kind, visit func(*Block)) {
	for b := range t.Blocks() {
		if b.kind&kinds != 0 && t.state == live {
			visit(b)
		}
	}
}

// Once returns middleware that calls visit before the first turn, for a rule
// about the request as a whole.
func Once(visit func(*Transcript)) Middleware {
	return visitor{once: visit}.wrap
}

// A visitor is the stage behind [EachTurn], [EachBlock], [EachText] and [Once].
type visitor struct {
	roles Role
	kinds Kind // zero for any turn, even an empty one
	visit func(*Turn)
	once  func(*Transcript)
	next  Stage
}

func (v visitor) wrap(next Stage) Stage {
	v.next = next
	return &v
}

// start calls v.once, unless it has been called already.
func (v *visitor) start(tr *Transcript) {
	if once := v.once; once != nil {
		v.once = nil
		once(tr)
	}
}

func (t *Turn) matches(roles Role, kinds Kind) bool {
	return t.facts.Role&roles != 0 && (kinds == 0 || t.kinds&kinds != 0)
}

func (v *visitor) ServeTurn(t *Turn) error {
	v.start(t.tr)
	if t.matches(v.roles, v.kinds) {
		v.visit(t)
	}
	if t.state != live {
		return nil
	}
	return v.next.ServeTurn(t)
}

func (v *visitor) End() error { return v.next.End() }
