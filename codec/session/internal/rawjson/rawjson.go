// Package rawjson gives the session formats immutable JSON values on top of package span: an edit returns a new value,
// keeps every byte that it does not change, and leaves the original valid. Paths are those of [span.Doc.Find].
package rawjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// An Object is an indexed JSON value. A value that is not an object has no members.
type Object struct {
	JSON chain.Value
	doc  *span.Doc
	node driver.Node
}

// Split indexes v.
func Split(v chain.Value) Object {
	if !v.IsObject() && !v.IsArray() {
		return Object{JSON: v}
	}
	doc := new(span.Doc)
	doc.Reset(v)
	root, _ := doc.Parse(0, len(v), span.Guide{}) // malformed JSON gives the zero node, which has no members
	return Object{v, doc, root}
}

// At returns a value of a document. It is valid as long as the document is.
func At(doc *span.Doc, n driver.Node) Object { return Object{doc.Value(n), doc, n} }

// Span returns the value's range in its document's input.
func (o Object) Span() (start, end int) { return o.doc.Span(o.node) }

// Literal returns the object that [Fill] makes of a template.
func Literal(template string, values ...chain.Value) Object { return Split(Fill(template, values...)) }

// In returns the object at a path such as "state.input".
func (o Object) In(path string) Object {
	if o.node == 0 {
		return Object{}
	}
	return At(o.doc, o.doc.Find(o.node, path))
}

// Get returns the value at a path, or nil.
func (o Object) Get(path string) chain.Value { return o.In(path).JSON }

// Text returns the value at a path as text, or "".
func (o Object) Text(path string) string { return o.Get(path).String() }

// Is reports whether the value at a path is the string s, or a literal such as true spelled s.
func (o Object) Is(path, s string) bool { return o.Get(path).Is(s) }

// Int returns the integer at a path, or zero.
func (o Object) Int(path string) int64 {
	n, _ := strconv.ParseInt(cmp.Or(o.Text(path), "0"), 10, 64)
	return n
}

// Names returns the names of the members.
func (o Object) Names() (names []string) {
	if o.JSON.IsObject() {
		for name := range o.doc.Members(o.node) {
			names = append(names, string(name))
		}
	}
	return names
}

// Items iterates over the array at a path. A lone object counts as a list of one.
func (o Object) Items(path string) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		if o.node != 0 {
			o.doc.Items(o.doc.Find(o.node, path))(func(n driver.Node) bool { return yield(At(o.doc, n)) })
		}
	}
}

// First returns the first of the Items at a path, or the zero Object.
func (o Object) First(path string) Object {
	for item := range o.Items(path) {
		return item
	}
	return Object{}
}

// List returns the elements of the array at a path, and nil for any other value.
func (o Object) List(path string) []Object {
	if !o.Get(path).IsArray() {
		return nil
	}
	return slices.Collect(o.Items(path))
}

// With returns o with the value at a path replaced or added. A nil value removes the member.
func (o Object) With(path string, v chain.Value) Object {
	if !o.JSON.IsObject() {
		o.JSON = chain.Value("{}")
	} else if bytes.Equal(o.Get(path), v) {
		return o
	}
	if edited := Split(o.JSON); edited.doc.Set(edited.node, path, v) {
		o.JSON = edited.doc.Append(make([]byte, 0, edited.doc.EstimatedSize()), edited.node)
	}
	return Split(o.JSON)
}

// WithText is [Object.With] for a string.
func (o Object) WithText(path, text string) Object { return o.With(path, chain.Quote(text)) }

// WithList is [Object.With] for an array. An empty one removes the member.
func (o Object) WithList(path string, elements []Object) Object {
	if len(elements) == 0 {
		return o.With(path, nil)
	}
	return o.With(path, Array(elements))
}

// Update is [Object.With], except that it adds no member.
func (o Object) Update(path string, v chain.Value) Object {
	if o.Get(path) == nil {
		return o
	}
	return o.With(path, v)
}

// Replaced returns o with each occurrence of some bytes replaced.
func (o Object) Replaced(old, with []byte) Object {
	if !bytes.Contains(o.JSON, old) {
		return o
	}
	return Split(bytes.ReplaceAll(o.JSON, old, with))
}

// Same reports whether two lists have the same bytes.
func Same(a, b []Object) bool {
	return slices.EqualFunc(a, b, func(a, b Object) bool { return bytes.Equal(a.JSON, b.JSON) })
}

// Array returns an array of the elements.
func Array(elements []Object) chain.Value {
	array := []byte("[")
	for _, element := range elements {
		array = append(append(array, element.JSON...), ',')
	}
	return append(bytes.TrimSuffix(array, []byte(",")), ']')
}

// Member returns a member of an object that may be torn, or nil. It reads up to the first member that is incomplete.
func Member(object []byte, name string) (found chain.Value) {
	for key, value := range span.Members(object) {
		if key.Is(name) {
			found = value
		}
	}
	return found
}

// Has reports whether [Member] finds every one of the members.
func Has(object []byte, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return Member(object, name) == nil })
}

// Fill replaces each %s in a template such as `{"id":%s}` by the next value. Each %s is a member's value, and the
// member is left out if its value is missing, nil or null.
func Fill(template string, values ...chain.Value) chain.Value {
	return AppendFill(nil, template, values...)
}

// AppendFill appends the result of [Fill] to dst.
func AppendFill(dst []byte, template string, values ...chain.Value) []byte {
	for i := 0; ; i++ {
		at := strings.IndexByte(template, '%')
		if at < 0 {
			return append(dst, template...)
		}
		before := template[:at]
		template = template[at+len("%s"):]
		if i < len(values) && values[i].Exists() {
			dst = append(append(dst, before...), values[i]...)
		} else if comma := strings.LastIndexByte(before, ','); comma >= 0 && !strings.Contains(before[comma:], "{") {
			dst = append(dst, before[:comma]...)
		} else { // it would have been the first of its object
			dst, template = append(dst, before[:strings.LastIndexByte(before, '{')+1]...), strings.TrimPrefix(template, ",")
		}
	}
}

// AsString returns v if it is a string, and otherwise a string that holds v's JSON.
func AsString(v chain.Value) chain.Value {
	if v.IsString() {
		return v
	}
	return chain.Quote(v.String())
}

// Int returns the JSON of an integer.
func Int[T int | int32 | int64](n T) chain.Value { return strconv.AppendInt(nil, int64(n), 10) }

// Compact returns v on one line.
func Compact(v chain.Value) chain.Value {
	var out bytes.Buffer
	if !bytes.ContainsAny(v, "\r\n") || json.Compact(&out, v) != nil {
		return v
	}
	return out.Bytes()
}
