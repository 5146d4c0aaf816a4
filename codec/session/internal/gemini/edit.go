package gemini

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// edited returns the list of stored messages with the edits applied, and without the errors after the last reply.
//
// A result may be stored in its call, in a user message, or in both. So a reply and its results form a group, which is
// rewritten as a whole if any of its turns is edited. No stored message belongs to two groups.
func (c *chat) edited(id string, edits []store.Edit) (messages []rawjson.Object) {
	w := writer{chat: c, id: id, reused: make(map[int]bool)}
	w.write(applied(edits[0], turn{}))
	for start := 0; start < len(c.turns); {
		end, first, last := c.group(start)
		var turns []turn
		changed := false
		for seq := start; seq < end; seq++ {
			e := edits[seq+1]
			turns, changed = append(turns, applied(e, c.turns[seq])...), changed || e.Changes()
		}
		if changed {
			w.keep(first)
			w.write(turns)
			w.rewritten = last + 1
		}
		start = end
	}
	w.keep(len(c.stored))
	answered := lastReply(w.out)
	for i, m := range w.out {
		if i <= answered || !m.isFailure() {
			messages = append(messages, m.Object)
		}
	}
	return messages
}

// group returns the end of the group of turns that begins at start, and the group's first and last stored message.
func (c *chat) group(start int) (end, first, last int) {
	first, last = c.turns[start].first, c.turns[start].last
	for end = start + 1; end < len(c.turns); end++ {
		t := c.turns[end]
		if t.role != chain.Result && t.first > last {
			break
		}
		first, last = min(first, t.first), max(last, t.last)
	}
	return end, first, last
}

// applied returns the turns that replace t after an edit. New turns take their timestamp from t.
func applied(e store.Edit, t turn) (turns []turn) {
	if e.Message != nil {
		t = replaced(t, *e.Message)
	}
	if !e.Dropped && e.Seq >= 0 {
		turns = append(turns, t)
	}
	for _, m := range e.After {
		turns = append(turns, replaced(turn{first: t.last, last: t.last, added: true}, m))
	}
	return turns
}

// replaced returns the turn old with the role and the blocks of m.
func replaced(old turn, m store.Message) turn {
	t := old
	t.role, t.blocks = m.Role, nil
	for _, b := range m.Blocks {
		var stored block
		if b.From >= 0 && b.From < len(old.blocks) {
			stored = old.blocks[b.From]
		}
		if !b.Same || stored.JSON == nil {
			stored = changedBlock(stored, b)
		}
		t.blocks = append(t.blocks, stored)
	}
	if m.Role == chain.Result {
		t.callID, t.response = m.CallID, responseOf(old, m, t.blocks)
	}
	return t
}

// changedBlock converts an edited block. If the block has kept its kind, the stored part keeps its other members.
func changedBlock(old block, b store.Block) block {
	signature := b.Signature
	if signature.Empty() || signature.Is(store.DummySignature) { // Gemini CLI adds the dummy itself
		signature = nil
	}
	switch {
	case b.Kind == chain.Call:
		call := old.In("functionCall").With("name", rawjson.AsString(b.Name)).With("args", rawjson.Compact(b.Arguments))
		if b.ID.String() != old.callID {
			call = call.With("id", b.ID)
		}
		part := old.With("functionCall", call.JSON).With("thoughtSignature", signature)
		return block{Object: part, callID: b.ID.String(), storedID: old.storedID}
	case b.IsInline():
		part := old.With("inlineData.data", b.Text).With("inlineData.mimeType", b.Name)
		return block{Object: part, nested: old.nested}
	case b.Kind == chain.Text && old.Get("text") != nil:
		return block{Object: old.With("text", b.AsText()).With("thoughtSignature", signature)}
	}
	return block{Object: textPart(b.AsText())}
}

func isText(b block) bool { return b.Get("text").IsString() }

// responseOf returns the functionResponse of an edited result. All its texts are joined into one output, since the
// parts inside a response can only be attachments.
func responseOf(old turn, m store.Message, blocks []block) rawjson.Object {
	var texts []string
	var nested []rawjson.Object
	for _, b := range blocks {
		if isText(b) {
			texts = append(texts, b.Text("text"))
		} else if b.nested {
			nested = append(nested, b.Object)
		}
	}
	response := old.response
	if m.CallID != old.callID {
		response = response.WithText("id", m.CallID)
	}
	if m.Tool != "" {
		response = response.WithText("name", m.Tool)
	}
	text := strings.Join(texts, "\n")
	if old.role != chain.Result || m.Failed != old.failed() || text != old.blocks[0].Text("text") {
		name := "output"
		if m.Failed {
			name = "error"
		}
		response = response.With("response", rawjson.Object{}.WithText(name, text).JSON)
	}
	return response.WithList("parts", nested)
}
