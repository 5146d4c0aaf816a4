package chain

import "github.com/turnwash/turnwash/internal/driver"

// bareText is the layout of text that a rule adds. It is a plain string until the codec writes it
// as a block.
var bareText = driver.Layout{Traits: driver.Bare}

// Drop removes t from the transcript.
func (t *Turn) Drop(reason string) {
	switch {
	case t.isOutsideHistory():
		for b := range t.Blocks() {
			b.Drop(reason)
		}
	case t.state == live:
		for b := range t.Blocks() {
			b.noteRemoved()
		}
		t.noteRemoved()
		t.record(Dropped, reason)
		t.tr.retire(t)
	}
}

// isOutsideHistory reports whether t is a system prompt that is not part of the history, and so
// does not pass through the stages.
func (t *Turn) isOutsideHistory() bool {
	return t == t.tr.prompt && t.place.Message < 0
}

// SetID sets the id of the call that a result answers. Nil removes it.
func (t *Turn) SetID(id Value, reason string) { t.setField(FieldID, id, reason) }

// SetName sets the name of a result's tool, where the format records it.
func (t *Turn) SetName(name Value, reason string) { t.setField(FieldName, name, reason) }

// AppendText adds a text block after the others.
func (t *Turn) AppendText(text, reason string) { t.insertText(text, nil, reason) }

// PrependText adds a text block before the others.
func (t *Turn) PrependText(text, reason string) { t.insertText(text, t.first, reason) }

func (t *Turn) insertText(text string, before *Block, reason string) {
	t.link(t.newText(text), before)
	t.Origin.Reshaped = true
	t.record(Inserted, reason)
}

func (t *Turn) newText(text string) *Block {
	b := t.tr.newBlock(Text, t.place)
	b.Origin = t.textOrigin(text)
	return b
}

func (t *Turn) textOrigin(text string) driver.Origin {
	o := driver.Origin{Doc: t.Origin.Doc, Layout: &bareText, Node: t.Origin.Doc.New(Quote(text))}
	o.Fields[FieldText] = o.Node
	return o
}

// Take moves b, from t or from another turn that the caller owns, to the end of t.
func (t *Turn) Take(b *Block, reason string) {
	if b.kind != 0 && b != t.last {
		t.take(b)
		b.record(Moved, reason)
	}
}

func (t *Turn) take(b *Block) {
	b.turn.unlink(b)
	if o := &b.Origin; o.Doc != t.Origin.Doc {
		// Copy the block's JSON, because its document is released together with its old turn.
		o.Doc, o.Node, o.Message = t.Origin.Doc, t.Origin.Doc.New(o.Doc.JSON(o.Node)), 0
		b.relocate()
	}
	t.link(b, nil)
	t.Origin.Reshaped, t.edited = true, true
}

// Merge moves the blocks of other to the end of t, and removes other.
func (t *Turn) Merge(other *Turn, reason string) {
	if other == t || other.state != live {
		return
	}
	if t.tr.codec.Merge(t, other) {
		other.record(Dropped, "both merged messages have a member, with different values; keep the first")
	}
	for other.first != nil {
		t.take(other.first)
	}
	other.record(Merged, reason)
	t.tr.retire(other)
}

// Recast makes t a system, user or assistant turn with the same blocks. In a
// format without system messages, a system turn is a user turn.
func (t *Turn) Recast(role Role, reason string) {
	role = t.tr.writable(role)
	if role == t.Role() || t.isOutsideHistory() {
		return
	}
	about := t.subject()
	t.noteRemoved()
	o, _ := t.tr.codec.NewTurn(t.Origin.Doc, Facts{Role: role}, nil)
	o.Reshaped, o.Regrouped = true, t.Origin.Regrouped
	if t.Origin.Message != t.Origin.Node && !t.facts.InAssistant {
		o.Message = t.Origin.Message
	}
	t.Origin = o
	t.facts.Role, t.facts.Failed, t.facts.InAssistant = role, false, false
	t.recordAbout(about, Converted, reason)
}

// Answer makes t the result of call, with the same blocks. It does nothing if the format has no such
// result, as for a computer call, which needs a screenshot.
func (t *Turn) Answer(call *Block, reason string) {
	o, ok := t.tr.codec.NewTurn(t.Origin.Doc, Facts{Role: Result}, call)
	if !ok {
		return
	}
	o.Reshaped, o.Regrouped = true, t.Origin.Regrouped
	t.Origin, t.facts.Role = o, Result
	t.record(Converted, reason)
}

// Move reports that the caller is passing t on out of its original order. It does not itself move
// the turn.
func (t *Turn) Move(reason string) {
	t.placed = true
	t.record(Moved, reason)
}

// Join puts t, a result or user turn, into the wire message of the result or user turn before it.
// It does nothing unless results are blocks of a message in this format.
func (t *Turn) Join(reason string) {
	if t.tr.source.Grouped && t.Role()&userSide != 0 {
		t.facts.Attached, t.Origin.Regrouped = true, true
		t.record(Merged, reason)
	}
}

// Separate makes t start a wire message of its own.
func (t *Turn) Separate(reason string) {
	if t.tr.source.Grouped {
		t.facts.Attached, t.Origin.Regrouped = false, true
		t.record(Moved, reason)
	}
}
