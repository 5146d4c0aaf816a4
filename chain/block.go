package chain

import (
	"math/bits"

	"github.com/turnwash/turnwash/internal/driver"
)

// A Kind says what a block holds. Kinds combine with | into sets.
type Kind uint16

// The kinds.
const (
	Text         Kind = 1 << iota
	Image             // inline or linked
	File              // a document, or any other attachment that is not an image
	Call              // a tool call that the client must answer
	Thinking          // reasoning, whether readable, redacted or encrypted
	Data              // a result's content given as a JSON value
	ServerCall        // a tool call that the provider answers itself
	ServerResult      // the provider's answer to a server call
	Compaction        // the provider's summary of earlier history
	OtherKind
	AnyKind = OtherKind<<1 - 1
)

var kindNames = [...]string{
	"text", "image", "file", "call", "thinking", "data", "server-call", "server-result", "compaction", "other",
}

// String returns the name of a single kind.
func (k Kind) String() string { return kindNames[bits.TrailingZeros16(uint16(k|OtherKind))] }

// A Block is one piece of a turn, such as a text, an image or a tool call. It lives as long as its
// turn. Reading a field that the block lacks gives nil, and setting a field that its format has no
// place for does nothing.
type Block struct {
	element
	prev, next *Block
	inner      *Turn
}

// Kind returns what b holds.
func (b *Block) Kind() Kind { return b.kind }

// Turn returns the turn that holds b.
func (b *Block) Turn() *Turn { return b.turn }

// Message returns the wire message, or Responses item, that b came in.
func (b *Block) Message() Object { return b.message() }

// OpensMessage reports whether b is the first block of its turn, or came in another wire message
// than the block before it.
func (b *Block) OpensMessage() bool {
	return b.prev == nil || b.prev.Origin.Message != b.Origin.Message
}

// IsMedium reports whether b is an attachment: an image, a document, audio or video.
func (b *Block) IsMedium() bool {
	return b.kind&(Image|File) != 0 && !b.Origin.Layout.Is(driver.Textual)
}

// IsRecording reports whether b is audio or video.
func (b *Block) IsRecording() bool { return b.kind == File && b.Origin.Layout.Is(driver.Recording) }

// Inner returns the blocks nested in b, as in a document made of blocks or the result of a server's
// tool. It is nil unless there is an image or a file among them. The returned turn only holds those
// blocks: it does not pass through the chain, so edit its blocks and not the turn.
func (b *Block) Inner() *Turn { return b.inner }

// Size returns how many bytes of JSON b takes.
func (b *Block) Size() int { return len(b.Member("")) }

// Text returns the string of a Text or Thinking block, or the value of a Data block.
func (b *Block) Text() Value { return b.field(FieldText) }

// ID returns the id of a call, or of the call that a server result answers.
func (b *Block) ID() Value { return b.field(FieldID) }

// Name returns the name of a call's tool, or of a file.
func (b *Block) Name() Value { return b.field(FieldName) }

// Arguments returns the arguments of a call: a JSON object or, in some formats, a string that
// contains a JSON object.
func (b *Block) Arguments() Value { return b.field(FieldArguments) }

// Signature returns the signature or encrypted state that the block carries.
func (b *Block) Signature() Value { return b.field(FieldSignature) }

// Holds reports whether the block's format has a place for the field.
func (b *Block) Holds(f Field) bool { return b.Origin.Layout.Paths[f] != "" }

// Async reports whether the call b may go without a result.
func (b *Block) Async() bool { return b.Origin.Layout.Is(driver.Async) }

// SetText sets what Text returns.
func (b *Block) SetText(text Value, reason string) { b.setField(FieldText, text, reason) }

// SetID sets what ID returns. Nil removes it.
func (b *Block) SetID(id Value, reason string) { b.setField(FieldID, id, reason) }

// SetName sets what Name returns.
func (b *Block) SetName(name Value, reason string) { b.setField(FieldName, name, reason) }

// SetArguments sets what Arguments returns.
func (b *Block) SetArguments(v Value, reason string) { b.setField(FieldArguments, v, reason) }

// SetSignature sets what Signature returns. Nil removes it.
func (b *Block) SetSignature(v Value, reason string) { b.setField(FieldSignature, v, reason) }

// SetMember is [Object.SetMember]. If b is text that came as a plain string, as in "content":"hi",
// it first becomes a block object, so that it can have members.
func (b *Block) SetMember(path string, v Value, reason string) {
	if b.kind == Text && b.Origin.Layout.Is(driver.Bare) && v != nil && path != "" {
		text, o := b.Text(), b.tr.codec.NewText(b.turn)
		o.Message = b.Origin.Message
		b.Origin, b.turn.Origin.Reshaped = o, true
		b.store(FieldText, text)
	}
	b.element.SetMember(path, v, reason)
}

// Drop removes b from its turn.
func (b *Block) Drop(reason string) {
	if b.kind == 0 {
		return
	}
	t, about := b.turn, b.subject()
	b.noteRemoved()
	t.unlink(b)
	b.kind, b.prev, t.dropped = 0, t.dropped, b
	b.recordAbout(about, Dropped, reason)
}

// ReplaceWithText turns b into a text block.
func (b *Block) ReplaceWithText(text, reason string) {
	t := b.turn
	if b.kind == 0 || b.kind == Text && b.Origin.Layout.Is(driver.Bare) && b.Text().Is(text) {
		return
	}
	about := b.subject()
	b.noteRemoved()
	b.Origin, b.kind, b.inner = t.textOrigin(text), Text, nil
	t.kinds, t.stale, t.Origin.Reshaped = t.kinds|Text, true, true
	b.recordAbout(about, Converted, reason)
}

var standIn = Facts{Role: Result, Failed: true, Attached: true}

// StandIn makes a failed result with this text, to answer the call b. The caller owns the new turn.
// StandIn returns nil if a text cannot answer the call: a computer call, for example, needs a
// screenshot.
func (b *Block) StandIn(text, reason string) *Turn {
	if b.tr.err != nil {
		return nil // the run has failed, perhaps by passing the limit on changes
	}
	o, ok := b.tr.codec.NewTurn(nil, standIn, b)
	if !ok {
		return nil
	}
	t := b.tr.insertTurn(&o, standIn, b.place, text)
	t.recordAbout(b.subject(), Inserted, reason)
	t.Pair(b)
	return t
}
