package catalog

import (
	"reflect"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/mw"
)

// add lays other over p. Flags, sets and fixes accumulate, ids must fit both
// styles, and any other value that is given replaces the one before.
func (p *Profile) add(other *Profile) {
	ids, fixes := strictest(p.IDs, other.IDs), p.Fixes
	for _, fix := range other.Fixes {
		if i := slices.IndexFunc(fixes, func(f mw.FieldFix) bool { return sameFix(f, fix) }); i >= 0 {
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

// remove clears in p what other gives.
func (p *Profile) remove(other *Profile) {
	fixes := slices.DeleteFunc(p.Fixes, func(f mw.FieldFix) bool {
		return slices.ContainsFunc(other.Fixes, func(fix mw.FieldFix) bool { return sameFix(f, fix) })
	})
	eachGiven(reflect.ValueOf(p).Elem(), reflect.ValueOf(other).Elem(), func(into, given reflect.Value) {
		if given.CanUint() {
			into.SetUint(into.Uint() &^ given.Uint())
		} else {
			into.SetZero()
		}
	})
	p.Fixes = fixes
}

// eachGiven visits the fields that are not zero in given, however deep. Going by
// reflection keeps a new need to one field; presets are cached, so it runs rarely.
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

func sameFix(a, b mw.FieldFix) bool { return a.Path == b.Path && a.Reason == b.Reason }

// strictest returns the style of the ids that fit both.
func strictest(a, b mw.IDStyle) mw.IDStyle {
	switch {
	case a == mw.IDStyle{}:
		return b
	case b == mw.IDStyle{}:
		return a
	case a.AnyCharacter:
		a.AnyCharacter, a.Punctuation = b.AnyCharacter, b.Punctuation
	case !b.AnyCharacter:
		a.Punctuation = strings.Map(func(r rune) rune {
			if strings.ContainsRune(b.Punctuation, r) {
				return r
			}
			return -1
		}, a.Punctuation)
	}
	if a.MaxLength == 0 || b.MaxLength > 0 && b.MaxLength < a.MaxLength {
		a.MaxLength = b.MaxLength
	}
	a.MinLength, a.PerTurn, a.Server = max(a.MinLength, b.MinLength), a.PerTurn && b.PerTurn, a.Server || b.Server
	return a
}
