package chat

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

func encode(r *wire.Request, turns []*chain.Turn) {
	for _, t := range turns {
		message := t.Origin.Node
		if wire.Rebuilt(t) {
			storeContent(r, message, t)
		}
		if wire.Rebuilt(t) && (t.Role() == chain.Assistant || t.Has(chain.Thinking|chain.Call|chain.OtherKind)) {
			storeOtherReplies(r, message, t)
			storeReasoning(r, message, t)
			storeCalls(r, message, t)
		}
		r.Emit(message)
	}
}

// isContent reports whether b is written in "content", and not in another member of the message.
func isContent(b *chain.Block) bool {
	return chunk.Of(b) || b.Kind()&(chain.Call|chain.Thinking) == 0 && (b.Kind() != chain.OtherKind || wire.Whole(b))
}

var newBlocks = wire.BlockShapes{
	Text: text, Call: call, Image: image, LinkedImage: image,
	// The API requires a file name for a document. The session readers keep none, so a fixed name is used.
	Document: wire.NewShape(chain.File, `{"type":"file","file":{"filename":"document.pdf"}}`, wire.Paths{
		Text: "file.file_data",
	}).With(driver.DataURL),
}

func storeContent(r *wire.Request, message driver.Node, t *chain.Turn) {
	needed := r.Value(r.Get(message, "content")).Exists() || t.Role() != chain.Assistant
	for b := range t.Blocks() {
		needed = needed || isContent(b)
	}
	if needed {
		r.StoreContent(message, "content", t, isContent, newBlocks.For, true)
	}
}

// storeReasoning writes the thinking blocks of t back to the members that they came from. Several
// blocks for one member are joined with line feeds.
func storeReasoning(r *wire.Request, message driver.Node, t *chain.Turn) {
	for _, reasoning := range reasonings {
		var joined []byte
		var value chain.Value
		for b := range t.Blocks() {
			// Thinking from a session goes into "reasoning_content", unless its Name is "reasoning".
			stored := b.Kind() == chain.Thinking && b.Origin.Message == 0 &&
				b.Name().Is("reasoning") == (reasoning.name == "reasoning")
			switch {
			case !reasoning.shape.Of(b) && !stored:
			case value == nil:
				value = b.Text()
			default:
				if joined == nil {
					joined = append(joined, value.Bytes()...)
				}
				joined = append(append(joined, '\n'), b.Text().Bytes()...)
			}
		}
		if joined != nil {
			value = chain.Quote(string(joined))
		}
		if value != nil || r.HadBlocks(message, reasoning.name) {
			r.Set(message, reasoning.name, value)
		}
	}
	details := r.List()
	for b := range t.Blocks() {
		if detail.Of(b) {
			details.Add(b.Origin.Node)
		} else if b.Kind() == chain.Call && !wire.Whole(b) {
			details.Add(r.Unpack(b.Signature())) // a session stores the detail as the call's signature
		}
	}
	details.StoreOrDelete(message, "reasoning_details")
}

func storeOtherReplies(r *wire.Request, message driver.Node, t *chain.Turn) {
	for _, m := range otherReplies {
		var value chain.Value
		for b := range t.Blocks() {
			if m.shape.Of(b) {
				value = b.Text()
			}
		}
		if value != nil || r.HadBlocks(message, m.name) {
			r.Set(message, m.name, value)
		}
	}
}

func storeCalls(r *wire.Request, message driver.Node, t *chain.Turn) {
	calls := r.List()
	for b := range t.BlocksOf(chain.Call) {
		n := r.Node(b, newBlocks.For)
		if !wire.Whole(b) && r.Unpack(b.Signature()) != 0 {
			r.Set(n, "extra_content", nil)
		}
		calls.Add(n)
	}
	calls.StoreOrDelete(message, "tool_calls")
}
