package mw

import "github.com/turnwash/turnwash/chain"

// A FieldFix sets or deletes one raw member.
type FieldFix struct {
	// Roles picks the turns.
	Roles chain.Role
	// Kinds picks the blocks that the member is in. If it is zero the member is
	// in the turn's message.
	Kinds chain.Kind
	// Path is the member, as for [chain.Object].
	Path string
	// When reports whether the member's value, nil if absent, is wrong. If When
	// is nil it is wrong to be present at all.
	When func(chain.Value) bool
	// If narrows down the turns. It may be nil.
	If func(*chain.Turn) bool
	// Set is the right value. Nil deletes the member.
	Set chain.Value
	// Reason is for the report.
	Reason string
}

// Fields makes the given fixes. Many constraints of a single API are no more
// than a row for this rule.
//
//go:noinline
func Fields(fixes ...FieldFix) chain.Middleware {
	var roles chain.Role
	for _, fix := range fixes {
		roles |= fix.Roles
	}
	return chain.EachTurn(roles, func(t *chain.Turn) {
		for i := range fixes {
			switch fix := &fixes[i]; {
			case t.Role()&fix.Roles == 0:
			case fix.Kinds == 0:
				fix.apply(t, t.Message())
			case t.Has(fix.Kinds):
				for b := range t.Blocks() {
					if b.Kind()&fix.Kinds != 0 {
						fix.apply(t, b.Object())
					}
				}
			}
		}
	})
}

func (f *FieldFix) apply(t *chain.Turn, holder chain.Object) {
	v := holder.Member(f.Path)
	wrong := v != nil
	if f.When != nil {
		wrong = f.When(v)
	}
	if wrong && (f.If == nil || f.If(t)) {
		holder.SetMember(f.Path, f.Set, f.Reason)
	}
}
