package chain

import "github.com/turnwash/turnwash/internal/driver"

const userSide = User | Result

// A Predecessor remembers the turn that a stage passed on last, since the stage may not keep the
// turn itself. The zero value means that no turn has been passed on.
type Predecessor struct {
	role    Role
	isNew   bool        // a rule created or moved the turn, so it has no message in the input
	moved   bool        // a rule called Move, Join or Separate on the turn, or created it
	message driver.Node // the input message that the turn will be written into, or zero
}

// Role returns the role of the turn, or zero before the first.
func (p *Predecessor) Role() Role { return p.role }

// SharesMessage reports whether t, if it is passed on next, will be written into the same wire
// message as the previous turn. That happens only in formats where results are blocks of a user
// message. The codecs use this method to group turns, so the answer is exact.
func (p *Predecessor) SharesMessage(t *Turn) bool {
	source := &t.tr.source
	bothUserSide := p.role&userSide != 0 && t.Role()&userSide != 0
	switch {
	case !source.Grouped:
		return false
	case t.Origin.Regrouped: // a rule has decided, with Join or Separate
		return t.facts.Attached && bothUserSide
	case p.message != 0 && t.Origin.Message == p.message && !t.placed: // they came in one message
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
	if message := t.inputMessage(); message != 0 || !p.SharesMessage(t) {
		p.message = message
	}
	p.role, p.isNew, p.moved = t.Role(), t.isNew(), t.Origin.Regrouped || t.placed
}

func (t *Turn) isNew() bool { return t.placed || t.Origin.Message == 0 }

// inputMessage returns the message that t came in, or zero if t is new or a rule has taken it out
// of that message.
func (t *Turn) inputMessage() driver.Node {
	if t.placed || t.facts.InAssistant && t.Origin.Regrouped {
		return 0
	}
	return t.Origin.Message
}
