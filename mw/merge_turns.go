package mw

import "github.com/turnwash/turnwash/chain"

// MergeTurns joins the blocks of adjacent turns that have the same role, if it is one of these roles.
// The merged turn has the members of both, and the first turn's value where they differ. If the
// speakers' names differ, each name moves into its text.
func MergeTurns(roles chain.Role) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &mergeTurns{next: next, roles: roles} }
}

type mergeTurns struct {
	next  chain.Stage
	roles chain.Role
	held  *chain.Turn
}

func (s *mergeTurns) ServeTurn(t *chain.Turn) error {
	if s.held != nil && s.held.Role() == t.Role() {
		if speakerOf(s.held).String() != speakerOf(t).String() {
			moveNameIntoText(s.held)
			moveNameIntoText(t)
		}
		s.held.Merge(t, "the turn before has the same role; merge them")
		return nil
	}
	previous := s.held
	if s.held = nil; t.Role()&s.roles != 0 {
		s.held, t = t, nil
	}
	return pass(s.next, previous, t)
}

func (s *mergeTurns) End() error { return end(s.next, s.held) }
