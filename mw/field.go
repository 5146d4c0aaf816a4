package mw

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// A FieldFix sets or deletes one raw member.
type FieldFix struct {
	// Roles picks the turns.
	Roles chain.Role
	// Kinds picks the blocks that have the member. If it is zero, the member is in the turn's message.
	Kinds chain.Kind
	// Path is the member, as for [chain.Object].
	Path string
	// When reports whether the value of the member is wrong. The value is nil if the member is absent.
	// If When is nil, any value that is present is wrong.
	When func(chain.Value) bool
	// If limits the fix to the turns for which it returns true. Nil means all turns.
	If func(*chain.Turn) bool
	// Set is the right value. Nil deletes the member.
	Set chain.Value
	// Reason is what the report says about the change, in the form "problem; fix".
	Reason string
	// Fault is set if the target refuses the wrong value; see [chain.Change.Fault].
	Fault bool
}

// Fields applies the given fixes. Many constraints of a single API need only a FieldFix, and no rule
// of their own.
func Fields(fixes ...FieldFix) chain.Middleware {
	var roles chain.Role
	prepared := make([]preparedFix, len(fixes))
	for i, fix := range fixes {
		roles, prepared[i].FieldFix = roles|fix.Roles, fix
		if first, _, _ := strings.Cut(fix.Path, "."); first != "" && fix.When == nil {
			prepared[i].needs = strings.Split(first, "|")
		}
	}
	return chain.EachTurn(roles, func(t *chain.Turn) { applyFixes(t, prepared) })
}

type preparedFix struct {
	FieldFix
	needs []string // unless it is nil, the fix applies only where a member has one of these names
}

func applyFixes(t *chain.Turn, fixes []preparedFix) {
	for i := range fixes {
		switch fix := &fixes[i]; {
		case t.Role()&fix.Roles == 0:
		case fix.Kinds == 0:
			fix.apply(t, t.Message())
		case t.Has(fix.Kinds):
			for b := range t.BlocksOf(fix.Kinds) {
				fix.apply(t, b.Object())
			}
		}
	}
}

func (f *preparedFix) apply(t *chain.Turn, holder chain.Object) {
	if f.needs != nil && !holder.Has(f.needs...) {
		return
	}
	v := holder.Member(f.Path)
	wrong := v != nil
	if f.When != nil {
		wrong = f.When(v)
	}
	if wrong && (f.If == nil || f.If(t)) {
		t.Transcript().MarkFaults(f.Fault)
		holder.SetMember(f.Path, f.Set, f.Reason)
	}
}
