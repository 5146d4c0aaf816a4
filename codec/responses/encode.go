package responses

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

func encode(r *wire.Request, turns []*chain.Turn) {
	// These are user messages with content that did not fit into a result item. They are written
	// after the last of the consecutive results, so that no message comes between a call and its
	// result.
	var overflow []driver.Node
	for i, t := range turns {
		item := t.Origin.Node
		switch {
		case t.Role() == chain.Assistant:
			encodeReply(r, t)
		case t.Role() == chain.User && r.Kind(item) == '"' && len(turns) > 1: // a string is short for a lone message
			encodeMessage(r, item, t)
		case !wire.Rebuilt(t):
			r.Emit(item)
		case t.Role() == chain.Result:
			if rest := storeOutput(r, item, t); rest != 0 {
				overflow = append(overflow, rest)
			}
			r.Emit(item)
		default:
			encodeMessage(r, item, t)
		}
		if i+1 == len(turns) || turns[i+1].Role() != chain.Result {
			for _, rest := range overflow {
				r.Emit(rest)
			}
			overflow = nil
		}
	}
}

var inputParts = wire.BlockShapes{
	Text: inputText, Image: image, LinkedImage: image,
	// The API requires a file name for an inline document. The session readers keep none, so a fixed name is used.
	Document: wire.NewShape(chain.File, `{"type":"input_file","filename":"document.pdf"}`, wire.Paths{
		Text: "file_data",
	}).With(driver.DataURL),
	LinkedDocument: wire.NewShape(chain.File, `{"type":"input_file"}`, wire.Paths{Text: "file_url"}),
}

var outputParts = wire.BlockShapes{Text: outputText, Image: image, LinkedImage: image}

// isItem reports whether b is an item of its own, and not a part of a message.
func isItem(b *chain.Block) bool {
	o := &b.Origin
	return wire.Whole(b) && o.Node == o.Message
}

// encodeMessage writes a user or system turn. A rule may have moved blocks here from an assistant
// turn: their text becomes "input_text", and whole items are written after the message.
func encodeMessage(r *wire.Request, item driver.Node, t *chain.Turn) {
	if r.Kind(item) == '"' {
		item = r.Literal(`{"role":"user"}`)
	}
	for b := range t.Blocks() {
		if outputText.Of(b) {
			retype(r, b, "input_text")
		}
	}
	isPart := func(b *chain.Block) bool { return !isItem(b) }
	r.StoreContent(item, "content", t, isPart, inputParts.For, r.Kind(r.Get(item, "content")) != '[')
	r.Emit(item)
	for b := range t.Blocks() {
		if isItem(b) {
			r.Emit(b.Origin.Node)
		}
	}
}

// retype changes the type of a text part, and deletes the members that only the model's own output
// has.
func retype(r *wire.Request, b *chain.Block, kind string) {
	part := b.Origin.Node
	r.Set(part, "type", chain.Quote(kind))
	r.Set(part, "annotations|logprobs", nil)
}

// encodeReply writes an assistant turn as a run of items. Consecutive parts from one message of the
// input are written back into that message.
func encodeReply(r *wire.Request, t *chain.Turn) {
	var message driver.Node // the item whose parts are being gathered
	parts, linked := r.List(), false
	finish := func() {
		if parts.Len() > 0 {
			parts.Store(message, "content")
		}
	}
	for b := range t.Blocks() {
		o := &b.Origin
		if o.Message != message || o.Message == 0 {
			finish()
			message = o.Message
			if message == 0 || t.Origin.Reshaped && !isItem(b) && !claim(r, message) {
				if inputText.Of(b) {
					retype(r, b, "output_text")
				}
				message, linked = 0, composeItem(r, b, linked)
				continue
			}
			r.Emit(message)
		}
		if o.Node != message && wire.Whole(b) {
			parts.Add(o.Node)
		}
	}
	finish()
}

// claim reports whether an input message is the assistant's and has not been written yet. A rule
// may have separated the message's parts, and only the first group of them can reuse it.
func claim(r *wire.Request, message driver.Node) bool {
	return r.Role(message) == chain.Assistant && r.Claim(message)
}

// composeItem builds and emits the item for a block from a rule or a session. The server accepts an
// item's stored id only after the reasoning item that it was generated with. The argument linked
// says whether a reasoning item has been emitted in this turn, and the result is its new value.
func composeItem(r *wire.Request, b *chain.Block, linked bool) bool {
	switch b.Kind() {
	case chain.Thinking:
		if item := r.Unpack(b.Signature()); string(r.Word(item, "type")) == "reasoning" {
			r.Emit(item)
			return true
		}
	case chain.Compaction:
		if item := r.Unpack(b.Signature()); item != 0 {
			r.Emit(item)
		}
	case chain.Call:
		item := functionCall.Compose(&r.Doc, b)
		splitID(r, item, b.ID(), linked)
		r.Emit(item)
	default:
		item, stored, parts := r.Literal(`{"type":"message","role":"assistant"}`), r.Unpack(b.Signature()), r.List()
		if b.Kind() == chain.Text && !wire.Whole(b) && !r.Composing {
			// Write a string. A strict server accepts a list of parts only in a message with an id
			// and a status, and text from a rule has neither.
			r.Set(item, "content", b.Text())
			r.Emit(item)
			break
		}
		parts.Add(r.Node(b, outputParts.For))
		parts.Store(item, "content")
		r.Set(item, "phase", r.Value(r.Get(stored, "phase")))
		id := r.Value(r.Get(stored, "id"))
		if stored == 0 {
			id = b.Signature() // older sessions store the id alone
		}
		if linked && bytes.HasPrefix(id, []byte(`"msg`)) {
			r.Set(item, "id", id)
			r.Set(item, "status", chain.Value(`"completed"`))
		}
		r.Emit(item)
	}
	return linked
}

// splitID splits an id of the form "call_id|item_id", as sessions store it, into the item's
// "call_id" and, if keepItemID is set, its "id".
func splitID(r *wire.Request, item driver.Node, whole chain.Value, keepItemID bool) {
	if call, id, paired := bytes.Cut(whole.Bytes(), []byte("|")); paired && r.Composing {
		r.Set(item, "call_id", chain.Quote(string(call)))
		if keepItemID {
			r.Set(item, "id", chain.Quote(string(id)))
		}
	}
}
