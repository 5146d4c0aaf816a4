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
	if s.held != nil && s.held.Role() == t.Role() && (countBlocks(t, isSole) == 0 || countBlocks(s.held, isSole) == 0) {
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

// isSole reports whether b is a whole member of its message, such as a legacy "function_call". A message has room for
// only one of those, so two turns that have one stay apart.
func isSole(b *chain.Block) bool { return b.Kind() == chain.OtherKind && b.Text() != nil }

func (s *mergeTurns) End() error { return end(s.next, s.held) }
