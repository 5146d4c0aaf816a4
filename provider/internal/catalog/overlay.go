package catalog

import (
	"reflect"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/mw"
)

// add merges other into p. Flags, bit sets and fixes accumulate. Ids must fit both styles.
// Any other value that other sets replaces the value in p.
func (p *Profile) add(other *Profile) {
	ids, fixes := strictest(p.IDs, other.IDs), p.Fixes
	for _, fix := range other.Fixes {
		isSame := func(f mw.FieldFix) bool { return f.Path == fix.Path && f.Reason == fix.Reason }
		if i := slices.IndexFunc(fixes, isSame); i >= 0 {
			fixes[i].Roles |= fix.Roles
		} else {
			fixes = append(fixes, fix)
		}
	}
	eachGiven(reflect.ValueOf(p).Elem(), reflect.ValueOf(other).Elem(), func(into, given reflect.Value) {
		if given.CanUint() {
			into.SetUint(into.Uint() | given.Uint())
		} else {
			into.Set(given)
		}
	})
	p.IDs, p.Fixes = ids, fixes
}

// remove clears in p every flag, bit and value that other sets. A list is cleared whole.
func (p *Profile) remove(other *Profile) {
	eachGiven(reflect.ValueOf(p).Elem(), reflect.ValueOf(other).Elem(), func(into, given reflect.Value) {
		if given.CanUint() {
			into.SetUint(into.Uint() &^ given.Uint())
		} else {
			into.SetZero()
		}
	})
}

// eachGiven visits the fields that are not zero in given, at any depth. It uses reflection so that a new
// field of Profile needs no merging code. Presets are cached, so it runs rarely.
func eachGiven(into, given reflect.Value, visit func(into, given reflect.Value)) {
	switch {
	case given.IsZero():
	case given.Kind() != reflect.Struct:
		visit(into, given)
	default:
		for i := range given.NumField() {
			eachGiven(into.Field(i), given.Field(i), visit)
		}
	}
}

// strictest returns the style of the ids that fit both a and b.
func strictest(a, b mw.IDStyle) mw.IDStyle {
	switch {
	case a == mw.IDStyle{}:
		return b
	case b == mw.IDStyle{}:
		return a
	case a.AnyCharacter:
		a.AnyCharacter, a.Punctuation = b.AnyCharacter, b.Punctuation
	case !b.AnyCharacter:
		notInB := func(r rune) bool { return !strings.ContainsRune(b.Punctuation, r) }
		a.Punctuation = string(slices.DeleteFunc([]rune(a.Punctuation), notInB))
	}
	if a.MaxLength == 0 || b.MaxLength > 0 && b.MaxLength < a.MaxLength {
		a.MaxLength = b.MaxLength
	}
	a.MinLength, a.PerTurn, a.Server = max(a.MinLength, b.MinLength), a.PerTurn && b.PerTurn, a.Server || b.Server
	return a
}
