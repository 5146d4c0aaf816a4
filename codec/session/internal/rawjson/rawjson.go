// Package rawjson reads and edits JSON for the session formats, and keeps every byte that is not changed. Values are
// immutable: an edit returns a new value, and the original stays valid.
//
// An [Object] suits a value that is read many times. [Member] and [With] suit a single look or change.
package rawjson

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// An Object is a JSON value together with the positions of its members. A value that is not an object has no members.
type Object struct {
	JSON    chain.Value
	members []member
}

// A member has offsets into the object's JSON: its name begins at start, and its value runs from value to end.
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

// Literal returns the object that [Fill] makes of a template.
func Literal(template string, values ...chain.Value) Object { return Split(Fill(template, values...)) }

// skip returns the offset of the next byte that is not white space, a comma or a colon.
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

// find returns the index of the member with a name, or -1. If the name is repeated it returns the last, as JavaScript
// does.
func (o Object) find(name string) int {
	for i, m := range slices.Backward(o.members) {
		if m.name.Is(name) {
			return i
		}
	}
	return -1
}

// Get returns the value at a path such as "state.input", or nil.
func (o Object) Get(path string) chain.Value {
	if name, rest, isNested := strings.Cut(path, "."); isNested {
		return o.In(name).Get(rest)
	}
	i := o.find(path)
	if i < 0 {
		return nil
	}
	m := o.members[i]
	return o.JSON[m.value:m.end:m.end]
}

// In returns the object at a path.
func (o Object) In(path string) Object { return Split(o.Get(path)) }

// Text returns the value at a path as text, or "".
func (o Object) Text(path string) string { return o.Get(path).String() }

// Len returns the number of members.
func (o Object) Len() int { return len(o.members) }

// With returns o with the value at a path replaced or added. A nil value removes the member.
func (o Object) With(path string, v chain.Value) Object {
	name, rest, isNested := strings.Cut(path, ".")
	if isNested {
		v = o.In(name).With(rest, v).JSON
	}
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
func (o Object) WithText(path, text string) Object { return o.With(path, chain.Quote(text)) }

func (o Object) splice(start, end int, pieces ...[]byte) Object {
	return Split(slices.Concat(o.JSON[:start], slices.Concat(pieces...), o.JSON[end:]))
}

// Elements is [Values] with each element split.
func Elements(array chain.Value) (elements []Object) {
	for _, v := range Values(array) {
		elements = append(elements, Split(v))
	}
	return elements
}

// Array is [Join] for objects.
func Array(elements []Object) chain.Value {
	values := make([]chain.Value, len(elements))
	for i, element := range elements {
		values[i] = element.JSON
	}
	return Join(values)
}
