// Package wire is the code that all request codecs share. A [Format] describes an API, a [Shape]
// maps its JSON to and from turns and blocks, and a [Request] takes one body through decoding, the
// rules and encoding.
package wire

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// A Shape is one way in which a format writes a turn or block. The same shape
// serves to read it, to edit it and to make a new one.
type Shape struct {
	driver.Layout
	kind     chain.Kind
	skeleton string
	fields   []compiledField
	nested   []string
	output   string
	// templates caches the template for each set of fields.
	templates *[1 << driver.NumFields]atomic.Pointer[[][]byte]
}

type compiledField struct {
	field chain.Field
	path  span.Path
}

// Paths says where a shape keeps each field.
type Paths struct {
	Text, ID, Name, Arguments, Signature string
	// Prose lists the other members whose strings are text, and Nested those that may hold a list
	// of further blocks. The paths are separated by spaces.
	Prose, Nested string
	// Source and MediaType are as in [driver.Layout].
	Source, MediaType string
	// Output is where a new result gets its only text. Nearly all results of another format have no more, and writing
	// them at once is much faster than building them. "content[].text" puts the text in a list of one object.
	Output string
}

// NewShape returns the shape of a block, or of a turn if kind is zero. The skeleton is the JSON
// that a new block or turn starts from. It may be empty if the shape is only ever read.
func NewShape(kind chain.Kind, skeleton string, p Paths) *Shape {
	s := &Shape{kind: kind, skeleton: skeleton, nested: strings.Fields(p.Nested), output: p.Output}
	s.Paths, s.Prose = [driver.NumFields]string{p.Text, p.ID, p.Name, p.Arguments, p.Signature}, p.Prose
	s.templates = new([1 << driver.NumFields]atomic.Pointer[[][]byte])
	s.Source, s.MediaType = p.Source, p.MediaType
	for f, path := range s.Paths {
		if path != "" {
			s.fields = append(s.fields, compiledField{chain.Field(f), span.Compile(path)})
		}
	}
	return s
}

// File returns the shape of a file that is only ever read.
func File(source, mediaType string) *Shape {
	return NewShape(chain.File, "", Paths{Source: source, MediaType: mediaType})
}

// Bare returns the shape of a block that is nothing but its text or value.
func Bare(kind chain.Kind) *Shape {
	return &Shape{kind: kind, Layout: driver.Layout{Traits: driver.Bare}}
}

// With returns a copy of the shape that has these traits too.
func (s *Shape) With(traits driver.Trait) *Shape {
	variant := *s
	variant.Traits |= traits
	return &variant
}

// Under marks an attachment's shape as leaving this prefix out of its media type.
func (s *Shape) Under(prefix string) *Shape {
	s.TypePrefix = prefix
	return s
}

// Shapes that any format may use.
var (
	Plain    = NewShape(0, "", Paths{}) // a turn without fields
	BareText = Bare(chain.Text)
	BareData = Bare(chain.Data)
	Other    = NewShape(chain.OtherKind, "", Paths{})
)

// Kind returns the kind of the shape's blocks.
func (s *Shape) Kind() chain.Kind { return s.kind }

// Of reports whether b has this shape.
func (s *Shape) Of(b *chain.Block) bool { return b.Origin.Layout == &s.Layout }

// Read points o at node n, which has this shape.
func (s *Shape) Read(doc *span.Doc, n driver.Node, o *driver.Origin) {
	o.Layout, o.Node = &s.Layout, n
	clear(o.Fields[:])
	if s.Is(driver.Bare) {
		o.Fields[chain.FieldText] = n
	}
	for i := range s.fields {
		f := &s.fields[i]
		o.Fields[f.field] = doc.Follow(n, f.path)
	}
}

// New makes a node of this shape with the fields that are not nil.
func (s *Shape) New(doc *span.Doc, fields *Fields) driver.Node {
	set := 0
	for f, v := range fields {
		if v != nil {
			set |= 1 << f
		}
	}
	template := s.templates[set].Load()
	if template == nil {
		template = new(s.template(fields))
		s.templates[set].Store(template)
	}
	return doc.Fill(*template, fields[:])
}

// template returns the JSON of a node with these fields, in the pieces that [span.Doc.Fill] takes.
func (s *Shape) template(fields *Fields) [][]byte {
	const cut = 0xff // no JSON has this byte
	var doc span.Doc
	doc.Reset(nil)
	n := doc.Literal(s.skeleton)
	for i, path := range append(s.Paths[:], s.output) { // the output comes last, and wraps around to FieldText
		if f := i % driver.NumFields; path != "" && fields[f] != nil {
			hole := []byte{cut, byte(f)}
			path, member, isList := strings.Cut(path, "[].")
			if isList {
				hole = fmt.Appendf(nil, `[{%q:%s}]`, member, hole)
			}
			doc.Set(n, path, hole)
		}
	}
	return bytes.Split(doc.Value(n), []byte{cut})
}

// Origin makes a node of this shape, with this id and name, and returns its origin.
func (s *Shape) Origin(doc *span.Doc, id, name chain.Value) driver.Origin {
	o := driver.Origin{Doc: doc}
	s.Read(doc, s.New(doc, &Fields{chain.FieldID: id, chain.FieldName: name}), &o)
	return o
}

// Fields are the values of a turn or block, by [chain.Field].
type Fields [driver.NumFields]chain.Value

// Compose writes the content of b, from any format, as a new node of this shape.
func (s *Shape) Compose(doc *span.Doc, b *chain.Block) driver.Node {
	var fields Fields
	for i := range s.fields {
		if f := s.fields[i].field; b.Origin.Fields[f] != 0 {
			fields[f] = b.Origin.Doc.JSON(b.Origin.Fields[f])
		}
	}
	switch arguments := fields[chain.FieldArguments]; {
	case b.Kind()&(chain.Image|chain.File) != 0:
		if mediaType, data, _ := b.Attachment(); data != nil {
			text, name := s.Inline(mediaType, data)
			fields[chain.FieldText], fields[chain.FieldName] = chain.Quote(text), chain.Quote(name)
		} else {
			fields[chain.FieldName] = nil
		}
	case b.Kind() == chain.Data:
		fields[chain.FieldText] = doc.Pack(fields[chain.FieldText])
	case s.Is(driver.Quoted) && !arguments.IsString():
		fields[chain.FieldArguments] = doc.Pack(arguments)
	case !s.Is(driver.Quoted) && arguments.IsString():
		if inner := doc.Packed(arguments); inner != nil {
			fields[chain.FieldArguments] = inner
		}
	}
	return s.New(doc, &fields)
}

// Whole reports whether b is a complete block object of its format. Otherwise it is a bare value,
// such as a plain string or a block from another format, and an encoder may have to build a block
// around it.
func Whole(b *chain.Block) bool { return !b.Origin.Layout.Is(driver.Bare) }
