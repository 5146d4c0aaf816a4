package responses

import (
	"bytes"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

func encode(r *wire.Request, turns []*chain.Turn) {
	for _, t := range turns {
		if t.Role() == chain.Assistant {
			encodeReply(r, t)
			continue
		}
		item := t.Origin().Node
		switch {
		case !wire.Rebuilt(t):
		case t.Role() == chain.Result:
			storeOutput(r, item, t)
		default:
			if r.Kind(item) == '"' {
				item = r.Literal(`{"role":"user"}`)
			}
			r.StoreContent(item, "content", t, nil, newShape, r.Kind(r.Get(item, "content")) != '[')
		}
		r.Emit(item)
	}
}

func newShape(b *chain.Block) *wire.Shape { return wire.ShapeFor(b, textFor(b.Turn().Role()), image) }

func storeOutput(r *wire.Request, item chain.Node, t *chain.Turn) {
	switch kind, b := string(r.Word(item, "type")), t.First(); {
	case kind == "computer_call_output": // it holds a screenshot or nothing
	case kind == "shell_call_output" && b != nil && !wire.Whole(b):
		r.Set(item, "output", slices.Concat([]byte(`[{"stdout":"","stderr":`), b.Text(), []byte(`,"outcome":{"type":"exit","exit_code":1}}]`)))
	default:
		if t.Origin().Message == 0 {
			splitID(r, item, false)
		}
		r.StoreContent(item, "output", t, nil, newShape, true)
	}
}

func encodeReply(r *wire.Request, t *chain.Turn) {
	var message chain.Node // the item whose parts are being gathered
	parts, linked := r.List(), false
	finish := func() {
		if parts.Len() > 0 {
			parts.Store(message, "content")
		}
	}
	for b := range t.Blocks() {
		o := b.Origin()
		if o.Message != message || o.Message == 0 {
			finish()
			message = o.Message
			if message == 0 {
				linked = composeItem(r, b, linked)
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
	case chain.Call:
		item := functionCall.Compose(&r.Doc, b)
		r.Stringify(item, functionCall)
		splitID(r, item, linked)
		r.Emit(item)
	default:
		item, stored, parts := r.Literal(`{"type":"message","role":"assistant"}`), r.Unpack(b.Signature()), r.List()
		parts.Add(r.Node(b, newShape))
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
func splitID(r *wire.Request, item chain.Node, keepItemID bool) {
	if call, id, paired := bytes.Cut(r.Word(item, "call_id"), []byte("|")); paired && r.Composing() {
		r.Set(item, "call_id", chain.Quote(string(call)))
		if keepItemID {
			r.Set(item, "id", chain.Quote(string(id)))
		}
	}
}
