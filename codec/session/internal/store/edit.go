package store

import (
	"iter"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A Copying says how a copy differs from its original.
type Copying struct {
	Handover
	// Edits yields an Edit with the Seq -1, and then one for each message of the history. The rules run meanwhile, so a
	// dialect ranges over it once, to its end, and need not hold all edits at once.
	Edits iter.Seq[Edit]
	// NoItemIDs removes the ids that the server gave to items.
	NoItemIDs bool
	// NoUsage removes the token counts by which the agent would take the history for as long as it was.
	NoUsage bool
	// Paths has pairs of an old and a new path, as JSON has them, for the files that are copied with the session.
	Paths [][]byte
}

// Moved returns a record that names the copy's files in place of the original's.
func (c Copying) Moved(record rawjson.Object) rawjson.Object {
	for pair := range slices.Chunk(c.Paths, 2) {
		record = record.Replaced(pair[0], pair[1])
	}
	return record
}

// An Edit says what the rules have done to one message of the history.
type Edit struct {
	// Seq is the message's index in the history. It is -1 for an edit that only adds messages before the first one.
	Seq int
	// If Dropped is set, the message is removed. Otherwise Message replaces it, unless Message is nil.
	Dropped bool
	Message *Message
	// After has the new messages that follow this one.
	After []Message
}

// Changes reports whether the edit does anything.
func (e Edit) Changes() bool { return e.Dropped || e.Message != nil || e.After != nil }

// A Message is a message of the history as the rules have left it.
type Message struct {
	// Role is User, Assistant or Result. A rule may have turned a result or a reply into a user message.
	Role chain.Role
	// CallID, Tool and Failed describe a result.
	CallID, Tool string
	Failed       bool
	Blocks       []Block
}

// A Block is one block of a [Message].
type Block struct {
	// From is the block's index in the original message, as [Dialect.Message] returned it, or -1 if the block is
	// new. An original block whose index is no block's From has been dropped.
	From int
	// Same is set if no rule has changed the block. If a block has changed but kept its kind, a dialect updates
	// only the fields below in the stored block. The only kind that a block can change to is Text.
	Same bool
	Kind chain.Kind
	// These fields hold JSON, as in [chain.Block]. An image has its base64 as Text, and its media type as Name.
	Text, ID, Name, Arguments, Signature chain.Value
}

// IsInline reports whether b is an image or a document that holds its data. A link has no media type.
func (b Block) IsInline() bool {
	return (b.Kind == chain.Image || b.Kind == chain.File) && b.Name.IsString() && b.Text.IsString()
}

// DataURL returns an inline attachment as a data URL.
func (b Block) DataURL() chain.Value {
	return chain.Quote("data:" + b.Name.String() + ";base64," + b.Text.String())
}

// AsText returns the text to store where a format has no place for b's kind: its own text, the URL of a link, or
// a note that an attachment was left out.
func (b Block) AsText() chain.Value {
	if b.Text.IsString() && !b.IsInline() {
		return b.Text
	}
	return chain.Quote("[attachment omitted]")
}

// An Encoder returns a new or changed block in its dialect's form, or the zero Object if there is no such form. Its
// argument old is the stored block that b was made from, if there is one.
type Encoder func(b Block, old rawjson.Object) rawjson.Object

// Slots returns, for each stored block of the original message, the blocks of m that take its place. An unchanged block
// keeps its bytes, and a new one shares the slot of the block before it. There is one slot even if nothing is stored.
func (m *Message) Slots(stored []rawjson.Object, encode Encoder) [][]rawjson.Object {
	slots, at := make([][]rawjson.Object, max(len(stored), 1)), 0
	for _, b := range m.Blocks {
		var block rawjson.Object
		if b.From >= 0 && b.From < len(stored) {
			at, block = b.From, stored[b.From]
		}
		if !b.Same || block.JSON == nil {
			block = encode(b, block)
		}
		if block.JSON != nil {
			slots[at] = append(slots[at], block)
		}
	}
	return slots
}

// Encode returns the blocks of all [Message.Slots] as one list.
func (m *Message) Encode(stored []rawjson.Object, encode Encoder) []rawjson.Object {
	return slices.Concat(m.Slots(stored, encode)...)
}
