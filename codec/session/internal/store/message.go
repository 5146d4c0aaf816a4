package store

import (
	"strconv"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// ModelOf returns the model that a message of the common form names.
func ModelOf(doc *span.Doc, message driver.Node) Model {
	return Model{string(doc.Word(message, "provider")), string(doc.Word(message, "api")), string(doc.Word(message, "model"))}
}

// A Builder writes a message of the common form.
type Builder struct {
	members, blocks []byte
	tools           map[string]string // of the last reply, by the call's id
}

// Start begins a message with a role.
func (b *Builder) Start(role string) {
	b.members, b.blocks = append(append(append(b.members[:0], `{"role":"`...), role...), '"'), b.blocks[:0]
}

// Set adds a member, unless its value is absent or null.
func (b *Builder) Set(name string, v chain.Value) {
	if v.Exists() {
		b.members = append(append(append(append(b.members, `,"`...), name...), `":`...), v...)
	}
}

// StartReply begins a message that a model wrote.
func (b *Builder) StartReply(m Model) {
	b.Start("assistant")
	b.tools = make(map[string]string)
	b.Set("provider", chain.Quote(m.Provider))
	b.Set("api", chain.Quote(m.API))
	b.Set("model", chain.Quote(m.ID))
}

// NoteCall remembers the tool of a call until the next reply, since files do not name it in results.
func (b *Builder) NoteCall(id chain.Value, tool string) {
	if b.tools != nil {
		b.tools[id.String()] = tool
	}
}

// StartResult begins the result of a call.
func (b *Builder) StartResult(id chain.Value) {
	b.Start("toolResult")
	b.Set("toolCallId", id)
	if name := b.tools[id.String()]; name != "" {
		b.Set("toolName", chain.Quote(name))
	}
}

// Timestamp returns a time in the form of RFC 3339 as the common form has it, or nil if it is none.
func Timestamp(stamp chain.Value) chain.Value {
	at, err := time.Parse(time.RFC3339, stamp.String())
	if err != nil {
		return nil
	}
	return strconv.AppendInt(nil, at.UnixMilli(), 10)
}

// Block adds a block, given as pieces of JSON.
func (b *Builder) Block(pieces ...[]byte) {
	if len(b.blocks) > 0 {
		b.blocks = append(b.blocks, ',')
	}
	for _, piece := range pieces {
		b.blocks = append(b.blocks, piece...)
	}
}

// Text adds a text block. Any JSON but a string is spelled out.
func (b *Builder) Text(v chain.Value) {
	if v.Exists() {
		b.Block([]byte(`{"type":"text","text":`), AsString(v), []byte("}"))
	}
}

// Image adds an image block.
func (b *Builder) Image(mediaType, data chain.Value) {
	b.Block([]byte(`{"type":"image","mimeType":`), AsString(mediaType), []byte(`,"data":`), AsString(data), []byte("}"))
}

// LinkedImage adds an image that is a link. The link is absent for one that only its provider can find.
func (b *Builder) LinkedImage(url chain.Value) {
	if url.IsString() {
		b.Block([]byte(`{"type":"linkedImage","url":`), url, []byte("}"))
	} else {
		b.Block([]byte(`{"type":"linkedImage"}`))
	}
}

// Document adds a document, such as a PDF, in base64.
func (b *Builder) Document(mediaType, data chain.Value) {
	b.Block([]byte(`{"type":"document","mimeType":`), AsString(mediaType), []byte(`,"data":`), AsString(data), []byte("}"))
}

// LinkedDocument adds a document that is a link.
func (b *Builder) LinkedDocument(url chain.Value) {
	b.Block([]byte(`{"type":"document","url":`), AsString(url), []byte("}"))
}

// AsString returns v if it is a string, and else a string of its JSON.
func AsString(v chain.Value) chain.Value {
	if v.IsString() {
		return v
	}
	return chain.Quote(v.String())
}

// Finish returns the message in a document of its own. One that was joined from many
// lines has the size limit of one.
func (b *Builder) Finish(x *Index, start *Entry) (*Document, driver.Node, *Entry, error) {
	if b.Full(x) {
		return nil, 0, nil, &codec.LimitError{Line: int(start.line), Limit: x.maxLine}
	}
	b.members = append(append(append(b.members, `,"content":[`...), b.blocks...), "]}"...)
	doc, root, err := x.Parse(b.members)
	return doc, root, start, err
}

// Full reports whether the message has passed its limit, so that there is no use in adding to it.
func (b *Builder) Full(x *Index) bool { return len(b.blocks) > x.maxLine }

// A Cursor reads entries, and keeps the last one, which is often wanted again.
type Cursor struct {
	*Document
	Root driver.Node
	at   int32
}

// Seek makes c the record of an entry.
func (c *Cursor) Seek(x *Index, entry int32) (err error) {
	if c.Document != nil && c.at == entry {
		return nil
	}
	if c.Document != nil {
		x.Release(c.Document)
	}
	c.at = entry
	c.Document, c.Root, err = x.Load(x.Entries.At(entry))
	return err
}

// Field returns the value at a path in the record.
func (c *Cursor) Field(path string) chain.Value { return c.Member(c.Root, path) }
