package chat

import (
	"strings"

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
			storeMembers(r, message, t, otherReplies[:])
			storeMembers(r, message, t, reasonings[:])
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

// storeMembers writes blocks back to the members that they came from. Several texts for one member are joined with
// line feeds.
func storeMembers(r *wire.Request, message driver.Node, t *chain.Turn, members []member) {
	for _, m := range members {
		var value chain.Value
		var earlier []string // decoded only if there is something to join
		for b := range t.BlocksOf(m.shape.Kind()) {
			// Thinking from a session goes into "reasoning_content", unless its Name is "reasoning".
			isStored := b.Kind() == chain.Thinking && b.Origin.Message == 0 && b.Text() != nil
			if m.shape.Of(b) || isStored && b.Name().Is("reasoning") == (m.name == "reasoning") {
				if value != nil {
					earlier = append(earlier, value.String())
				}
				value = b.Text()
			}
		}
		if earlier != nil && (value.IsString() || m.shape.Kind() == chain.Thinking) {
			value = chain.Quote(strings.Join(append(earlier, value.String()), "\n"))
		}
		if value != nil || r.HadBlocks(message, m.name) {
			r.Set(message, m.name, value)
		}
	}
}

// storeCalls writes the calls, and the reasoning's details, which a session stores as the calls' signatures.
func storeCalls(r *wire.Request, message driver.Node, t *chain.Turn) {
	details := r.List()
	for b := range t.Blocks() {
		if detail.Of(b) {
			details.Add(b.Origin.Node)
		} else if b.Kind() == chain.Call && !wire.Whole(b) {
			if stored := r.Unpack(b.Signature()); stored != 0 {
				details.Add(stored)
				b.Origin.Fields[chain.FieldSignature] = 0 // so that the call does not get it too
			}
		}
	}
	details.StoreOrDelete(message, "reasoning_details")
	r.List().AddBlocks(t, chain.Call, newBlocks.For).StoreOrDelete(message, "tool_calls")
}
