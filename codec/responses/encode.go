package responses

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

func encode(r *wire.Request, turns []*chain.Turn) {
	var rests []driver.Node // they wait for the last result, so as not to part it from its call
	for i, t := range turns {
		item := driver.TurnOrigin(t).Node
		switch {
		case t.Role() == chain.Assistant:
			encodeReply(r, t)
		case !wire.Rebuilt(t):
			r.Emit(item)
		case t.Role() == chain.Result:
			if rest := storeOutput(r, item, t); rest != 0 {
				rests = append(rests, rest)
			}
			r.Emit(item)
		default:
			encodeMessage(r, item, t)
		}
		if i+1 == len(turns) || turns[i+1].Role() != chain.Result {
			for _, rest := range rests {
				r.Emit(rest)
			}
			rests = nil
		}
	}
}

// The API wants an inline document to have a name, which sessions do not keep.
var media = wire.Media{
	Document:       wire.NewShape(chain.File, `{"type":"input_file","filename":"document.pdf"}`, wire.Paths{Text: "file_data"}).AsDataURL(),
	LinkedDocument: wire.NewShape(chain.File, `{"type":"input_file"}`, wire.Paths{Text: "file_url"}),
	LinkedImage:    image,
}

func inputShape(b *chain.Block) *wire.Shape  { return media.ShapeFor(b, inputText, image) }
func outputShape(b *chain.Block) *wire.Shape { return wire.ShapeFor(b, outputText, image) }

// isItem reports whether b is an item of its own, and not a part of a message.
func isItem(b *chain.Block) bool {
	o := driver.BlockOrigin(b)
	return wire.Whole(b) && o.Node == o.Message
}

// encodeMessage writes a turn of the client, which may hold what a rule took from the model's.
func encodeMessage(r *wire.Request, item driver.Node, t *chain.Turn) {
	if r.Kind(item) == '"' {
		item = r.Literal(`{"role":"user"}`)
	}
	for b := range t.Blocks() {
		if outputText.Of(b) {
			retype(r, b, "input_text")
		}
	}
	r.StoreContent(item, "content", t, func(b *chain.Block) bool { return !isItem(b) }, inputShape, r.Kind(r.Get(item, "content")) != '[')
	r.Emit(item)
	for b := range t.Blocks() {
		if isItem(b) {
			r.Emit(driver.BlockOrigin(b).Node)
		}
	}
}

func retype(r *wire.Request, b *chain.Block, kind string) {
	part := driver.BlockOrigin(b).Node
	r.Set(part, "type", chain.Quote(kind))
	r.Set(part, "annotations|logprobs", nil)
}

func encodeReply(r *wire.Request, t *chain.Turn) {
	var message driver.Node // the item whose parts are being gathered
	parts, linked := r.List(), false
	finish := func() {
		if parts.Len() > 0 {
			parts.Store(message, "content")
		}
	}
	for b := range t.Blocks() {
		o := driver.BlockOrigin(b)
		if o.Message != message || o.Message == 0 {
			finish()
			message = o.Message
			if message == 0 || driver.Reshaped(t) && !isItem(b) && !claim(r, message) {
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

// claim reports whether a message of the input is the assistant's, and is still
// free to hold parts. A rule may have spread its parts over several places.
func claim(r *wire.Request, message driver.Node) bool {
	return r.Role(message) == chain.Assistant && r.Claim(message)
}

// composeItem emits the item for a block from a rule or a session. An item gets
// its stored id back only after the reasoning that the id is linked to, and
// composeItem reports whether that has been emitted.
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
		r.Stringify(item, functionCall)
		splitID(r, item, linked)
		r.Emit(item)
	default:
		item, stored, parts := r.Literal(`{"type":"message","role":"assistant"}`), r.Unpack(b.Signature()), r.List()
		if b.Kind() == chain.Text && !wire.Whole(b) && !r.Composing() {
			// A strict server takes a list of parts only with an id and a status, which a rule's text lacks.
			r.Set(item, "content", b.Text())
			r.Emit(item)
			break
		}
		parts.Add(r.Node(b, outputShape))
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

// splitID takes apart the "call_id|item_id" of a session.
func splitID(r *wire.Request, item driver.Node, keepItemID bool) {
	if call, id, paired := bytes.Cut(r.Word(item, "call_id"), []byte("|")); paired && r.Composing() {
		r.Set(item, "call_id", chain.Quote(string(call)))
		if keepItemID {
			r.Set(item, "id", chain.Quote(string(id)))
		}
	}
}
