package chain

const userSide = User | Result

// A Predecessor is what a stage may remember of the turn that it passed on last.
// The zero value stands before the first turn.
type Predecessor struct {
	role    Role
	isNew   bool // the input had no say in which message holds it
	moved   bool // a rule placed or regrouped it
	message Node // of the input, which the open wire message is written into
}

// Role returns the role of the turn, or zero before the first.
func (p *Predecessor) Role() Role { return p.role }

// SharesMessage reports whether t, if it comes next, is written in the same wire
// message. That happens only where results are blocks of a user message. The
// codecs write by this very answer.
func (p *Predecessor) SharesMessage(t *Turn) bool {
	source := &t.tr.source
	bothUserSide := p.role&userSide != 0 && t.Role()&userSide != 0
	switch {
	case !source.Grouped:
		return false
	case t.regrouped:
		return t.facts.Attached && bothUserSide
	case p.message != 0 && t.origin.Message == p.message && !t.placed:
		return bothUserSide || p.role == t.Role() || !p.moved
	case p.role != Result || !bothUserSide:
		return false
	case t.Role() == Result:
		return p.isNew || t.isNew()
	default:
		return source.TextAfterResults && p.isNew
	}
}

// Advance makes t the turn that was passed on last. Call it while you still own t.
func (p *Predecessor) Advance(t *Turn) {
	if home := t.home(); home != 0 || !p.SharesMessage(t) {
		p.message = home
	}
	p.role, p.isNew, p.moved = t.Role(), t.isNew(), t.regrouped || t.placed
}

func (t *Turn) isNew() bool { return t.placed || t.origin.Message == 0 }

// home returns the message of the input that t still belongs in, or zero.
func (t *Turn) home() Node {
	if t.placed || t.facts.InAssistant && t.regrouped {
		return 0
	}
	return t.origin.Message
}
