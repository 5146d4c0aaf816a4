// Package rawjson takes valid JSON apart and puts it together again, keeping every byte that
// is not changed. Its values are immutable, so a changed one can stand beside its original.
package rawjson

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// An Object is a JSON value whose members have been found. Any other value has no members.
type Object struct {
	JSON    chain.Value
	members []member
}

// A member has its name at start, and its value from value to end.
type member struct {
	name              chain.Value
	start, value, end int
}

// Split finds the members of v.
func Split(v chain.Value) Object {
	o := Object{JSON: v}
	if !v.IsObject() {
		return o
	}
	for at := skip(v, 1); at < len(v) && v[at] == '"'; {
		name := valueAt(v, at)
		start := skip(v, at+len(name))
		value := valueAt(v, start)
		if name == nil || value == nil {
			break
		}
		o.members = append(o.members, member{name, at, start, start + len(value)})
		at = skip(v, start+len(value))
	}
	return o
}

// Literal returns the object that a constant spells.
func Literal(object string) Object { return Split(chain.Value(object)) }

// skip passes white space and separators.
func skip(v []byte, at int) int { return len(v) - len(bytes.TrimLeft(v[at:], " \t\r\n,:")) }

// valueAt returns the value that starts at an offset, or nil.
func valueAt(v []byte, at int) chain.Value {
	if at == len(v) {
		return nil
	}
	length := span.Prefix(v[at:])
	if length <= 0 {
		return nil
	}
	return v[at : at+length : at+length]
}

// find returns the last member with a name, which is the one that JavaScript reads, or -1.
func (o Object) find(name string) int {
	for i, m := range slices.Backward(o.members) {
		if m.name.Is(name) {
			return i
		}
	}
	return -1
}

// Get returns the value of a member, or nil.
func (o Object) Get(name string) chain.Value {
	i := o.find(name)
	if i < 0 {
		return nil
	}
	m := o.members[i]
	return o.JSON[m.value:m.end:m.end]
}

// In returns a member that is an object.
func (o Object) In(name string) Object { return Split(o.Get(name)) }

// Text returns the text of a member, or "".
func (o Object) Text(name string) string { return o.Get(name).String() }

// Len returns the number of members.
func (o Object) Len() int { return len(o.members) }

// With returns o with a member replaced or added. A nil value removes the member.
func (o Object) With(name string, v chain.Value) Object {
	i := o.find(name)
	switch {
	case v == nil && i < 0:
		return o
	case v == nil && i > 0:
		return o.splice(o.members[i-1].end, o.members[i].end)
	case v == nil:
		return o.splice(o.members[0].start, skip(o.JSON, o.members[0].end))
	case i >= 0:
		return o.splice(o.members[i].value, o.members[i].end, v)
	case len(o.members) == 0:
		return Split(slices.Concat([]byte("{"), chain.Quote(name), []byte(":"), v, []byte("}")))
	}
	end := o.members[len(o.members)-1].end
	return o.splice(end, end, []byte(","), chain.Quote(name), []byte(":"), v)
}

// WithText is [Object.With] for a string.
func (o Object) WithText(name, text string) Object { return o.With(name, chain.Quote(text)) }

func (o Object) splice(start, end int, pieces ...[]byte) Object {
	return Split(slices.Concat(o.JSON[:start], slices.Concat(pieces...), o.JSON[end:]))
}

// Elements returns the elements of an array, each split. Any other value has none.
func Elements(v chain.Value) []Object {
	if !v.IsArray() {
		return nil
	}
	var elements []Object
	for at := skip(v, 1); ; {
		element := valueAt(v, at)
		if element == nil {
			return elements
		}
		elements = append(elements, Split(element))
		at = skip(v, at+len(element))
	}
}

// Array returns an array of the elements.
func Array(elements []Object) chain.Value {
	array := chain.Value("[")
	for i, element := range elements {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, element.JSON...)
	}
	return append(array, ']')
}

// Compact returns v on one line.
func Compact(v chain.Value) chain.Value {
	var out bytes.Buffer
	if !bytes.ContainsAny(v, "\r\n") || json.Compact(&out, v) != nil {
		return v
	}
	return out.Bytes()
}

// Indent returns v as JavaScript prints it with two spaces a level, for a place at the given depth.
func Indent(v chain.Value, depth int) chain.Value {
	const level = "  "
	var out bytes.Buffer
	if json.Indent(&out, v, string(bytes.Repeat([]byte(level), depth)), level) != nil {
		return v
	}
	return out.Bytes()
}
