package codex

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A copier turns edits of messages into edits of items, and then into changes to records.
type copier struct {
	*rollout
	store.Rewrite
	edited map[int32][]chain.Value // for an item's index in the history, the items that replace it
}

func (r *rollout) Copy(w io.Writer, id string, edits []store.Edit, noItemIDs bool) error {
	c := &copier{rollout: r, Rewrite: store.Rewrite{Index: r.Index}, edited: make(map[int32][]chain.Value)}
	summary := r.Summary()
	for _, e := range edits {
		c.apply(e)
	}
	c.storeItems(noItemIDs)
	end, answered, ordinal := c.rewoundFrom(edits), r.Entries.At(r.lastReply()).Place().Offset, -1
	if r.meta == store.None {
		if _, err := w.Write(append(c.newHeader(id), '\n')); err != nil {
			return err
		}
	}
	return c.Write(w, func(record chain.Value, offset int64) chain.Value {
		field := func(path string) chain.Value { return rawjson.Member(record, path) }
		kind, event := field("type"), field("payload.type")
		// After a context overflow, Codex stores a token count as large as the window. If the copy kept that count,
		// Codex would compact it at once.
		isStale := event.Is("error") || event.Is("token_count") && summary.Failure != ""
		if offset >= end || offset > answered && kind.Is("event_msg") && isStale {
			return nil
		}
		if offset > answered && kind.Is("event_msg") && failureIn(event, field) != nil {
			record = rawjson.With(record, "payload.error", nil)
		}
		if !kind.Is("response_item") && !kind.Is("compacted") && field("role") == nil && summary.ID != "" {
			record = bytes.ReplaceAll(record, chain.Quote(summary.ID), chain.Quote(id))
		}
		// Renumber the lines: Codex resumes a file with ordinals only if none is missing or repeated.
		if stored, err := strconv.Atoi(field("ordinal").String()); r.meta == store.None && err == nil {
			record = rawjson.With(record, "ordinal", nil) // newHeader has no ordinal, so no line may have one
		} else if ordinal < 0 && err == nil {
			ordinal = stored
		}
		if ordinal >= 0 {
			record, ordinal = rawjson.With(record, "ordinal", rawjson.Int(ordinal)), ordinal+1
		}
		return record
	})
}

// newHeader returns a minimal header for a file that has lost its own.
func (c *copier) newHeader(id string) chain.Value {
	const header = `{"timestamp":%s,"type":"session_meta",` +
		`"payload":{"id":%s,"timestamp":%s,"cwd":%s,"originator":"turnwash","cli_version":""}}`
	now, folder := chain.Quote(time.Now().UTC().Format(time.RFC3339)), c.Seek(c.settings).Field("payload.cwd").String()
	return rawjson.Fill(header, now, chain.Quote(id), now, chain.Quote(folder))
}

// rewoundFrom returns the offset at which the copy ends, if the edits drop whole turns from the end of the history, and
// otherwise math.MaxInt64. Cutting the file there also removes the events that would display those turns.
func (c *copier) rewoundFrom(edits []store.Edit) int64 {
	end, next := int64(math.MaxInt64), len(c.starts)-1
	for _, e := range slices.Backward(edits) {
		if e.Seq != next-1 || !e.Dropped || e.After != nil {
			break
		}
		next = e.Seq
		if first := c.item(c.starts[next]); first.side == prompt && first.part == wholeRecord {
			end = c.Entries.At(first.entry).Place().Offset
		}
	}
	return end
}

// stored returns the JSON of item i as it is in the file.
func (c *copier) stored(i int32) chain.Value {
	n := c.seekItem(c.item(i))
	return bytes.Clone(c.Line.Value(n))
}

// current returns the items that stand for item i after the edits so far.
func (c *copier) current(i int32) []chain.Value {
	if items, isEdited := c.edited[i]; isEdited {
		return items
	}
	return []chain.Value{c.stored(i)}
}

func (c *copier) apply(e store.Edit) {
	var added []chain.Value
	for _, m := range e.After {
		added = append(added, newItems(&m)...)
	}
	if e.Seq < 0 {
		c.edited[0] = append(added, c.current(0)...)
		return
	}
	first, end := c.starts[e.Seq], c.starts[e.Seq+1]
	switch whose, m := c.item(first).side, e.Message; {
	case whose == compaction: // it must stay, or the history that it replaced would come back
	case e.Dropped, m != nil && (whose == model) != (m.Role == chain.Assistant):
		for i := first; i < end; i++ {
			c.edited[i] = nil
		}
		if !e.Dropped {
			c.edited[first] = newItems(m)
		}
	case m != nil && whose == model:
		c.editReply(first, end, m)
	case m != nil:
		c.edited[first] = []chain.Value{editedInput(c.stored(first), m)}
	}
	if added != nil {
		c.edited[end-1] = append(c.current(end-1), added...)
	}
}

// editReply distributes the blocks of m over the items of a reply. If a reasoning item is removed or changed, the items
// after it lose their ids, because the API refuses such an id without its reasoning.
func (c *copier) editReply(first, end int32, m *store.Message) {
	var items []chain.Value
	var starts []int
	blocks := 0
	for i := first; i < end; i++ {
		item := c.stored(i)
		items, starts = append(items, item), append(starts, blocks)
		if rawjson.Has(item, "role") {
			blocks += len(partsOf(rawjson.Member(item, "content")))
		} else {
			blocks++
		}
	}
	slots, unlinked := m.Slots(blocks), false
	starts = append(starts, len(slots))
	for i, item := range items {
		own := slices.Concat(slots[starts[i]:starts[i+1]]...)
		if rawjson.Member(item, "type").Is("reasoning") {
			unlinked = !slices.ContainsFunc(own, func(b store.Block) bool { return b.Same })
		} else if unlinked {
			item = withoutID(item)
		}
		c.edited[first+int32(i)] = editedItem(item, own, starts[i])
	}
}

// editedItem returns the items that replace one item of a reply, given the blocks that take its place. The item's first
// block had the index firstBlock in the reply.
func editedItem(item chain.Value, blocks []store.Block, firstBlock int) (items []chain.Value) {
	if stored := partsOf(rawjson.Member(item, "content")); rawjson.Has(item, "role") {
		// From the first new block that is not text, the blocks need items of their own.
		n := slices.IndexFunc(blocks, func(b store.Block) bool { return b.Kind != chain.Text && b.From < 0 })
		if n < 0 {
			n = len(blocks)
		}
		parts := encodeBlocks(blocks[:n], stored, firstBlock, "output_text")
		if slices.EqualFunc(parts, stored, slices.Equal) {
			items = append(items, item)
		} else if parts != nil {
			items = append(items, rawjson.With(item, "content", rawjson.Join(parts)))
		}
		return append(items, replyItems(blocks[n:]...)...)
	}
	for _, b := range blocks {
		switch {
		case b.Same:
			items = append(items, item)
		case b.Kind == chain.Call && b.From >= 0:
			items = append(items, editedCall(item, b))
		default:
			items = append(items, replyItems(b)...)
		}
	}
	return items
}

// editedCall updates a call's id and name, and its arguments if a rule has shortened them. It never changes the input
// of other kinds of call, because the common form has that input only in a wrapper.
func editedCall(item chain.Value, b store.Block) chain.Value {
	item = rawjson.Update(rawjson.With(item, "call_id", b.ID), "name", b.Name)
	stored := rawjson.Member(item, "arguments")
	if stored.IsString() && len(b.Arguments) < len(stored.Bytes())/2 { // a rule has shortened the arguments
		item = rawjson.With(item, "arguments", chain.Quote(string(b.Arguments)))
	}
	return item
}

// editedInput returns the item of a user message or a result with the content of m.
func editedInput(item chain.Value, m *store.Message) chain.Value {
	path := "tools"
	switch {
	case rawjson.Has(item, "output.content"):
		path = "output.content"
	case rawjson.Has(item, "role"):
		path = "content"
	case rawjson.Has(item, "output"):
		path = "output"
	}
	stored := partsOf(rawjson.Member(item, path))
	parts := encodeBlocks(m.InStoredOrder(len(stored)), stored, 0, "input_text")
	switch {
	case !rawjson.Has(item, "role") && m.Role != chain.Result:
		return userItem(parts)
	case m.Role == chain.Result:
		item = rawjson.With(item, "call_id", chain.Quote(m.CallID))
	}
	switch {
	case slices.EqualFunc(parts, stored, slices.Equal), path == "tools":
		return item
	case m.Role == chain.Result:
		return rawjson.With(item, path, outputOf(parts))
	}
	return rawjson.With(item, path, rawjson.Join(parts))
}

// partsOf returns content as a list of parts, one for each block that [rollout.addContent] makes of it.
func partsOf(content chain.Value) []chain.Value {
	if content.IsArray() || !content.Exists() {
		return rawjson.Values(content)
	}
	return []chain.Value{rawjson.Fill(`{"type":"input_text","text":%s}`, rawjson.AsString(content))}
}

// encodeBlocks returns the JSON of each block as a part of a message. An unchanged block keeps its stored part: block
// firstBlock of the message is stored[0].
func encodeBlocks(blocks []store.Block, stored []chain.Value, firstBlock int, textType string) (parts []chain.Value) {
	for _, b := range blocks {
		switch from := b.From - firstBlock; {
		case from >= 0 && from < len(stored) &&
			(b.Same || b.Kind == chain.Text && bytes.Equal(b.Text, rawjson.Member(stored[from], "text"))):
			parts = append(parts, stored[from])
		case b.Kind == chain.Text:
			parts = append(parts, rawjson.Fill(`{"type":%s,"text":%s}`, chain.Quote(textType), b.Text))
		case b.Kind == chain.Image:
			url := b.Text
			if b.Name != nil {
				url = b.DataURL()
			}
			parts = append(parts, rawjson.Fill(`{"type":"input_image","image_url":%s}`, url))
		}
	}
	return parts
}

// newItems returns the items for a message that has no stored form.
func newItems(m *store.Message) []chain.Value {
	switch parts := encodeBlocks(m.Blocks, nil, 0, "input_text"); m.Role {
	case chain.Assistant:
		return replyItems(m.Blocks...)
	case chain.Result:
		const result = `{"type":"function_call_output","call_id":%s,"output":%s}`
		return []chain.Value{rawjson.Fill(result, chain.Quote(m.CallID), outputOf(parts))}
	default:
		return []chain.Value{userItem(parts)}
	}
}

func userItem(parts []chain.Value) chain.Value {
	return rawjson.Fill(`{"type":"message","role":"user","content":%s}`, rawjson.Join(parts))
}

// outputOf returns the output of a result: a string for a single text, and otherwise the list of parts.
func outputOf(parts []chain.Value) chain.Value {
	if len(parts) == 1 && rawjson.Has(parts[0], "text") {
		return rawjson.Member(parts[0], "text")
	}
	return rawjson.Join(parts)
}

// replyItems returns a new item for each text and each call among the blocks of a reply.
func replyItems(blocks ...store.Block) (items []chain.Value) {
	const text = `{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`
	const call = `{"type":"function_call","name":%s,"arguments":%s,"call_id":%s}`
	for _, b := range blocks {
		switch b.Kind {
		case chain.Text:
			items = append(items, rawjson.Fill(text, b.Text))
		case chain.Call:
			items = append(items, rawjson.Fill(call, b.Name, chain.Quote(string(b.Arguments)), b.ID))
		}
	}
	return items
}

// withoutID removes an item's id. Calls that the provider runs itself, such as a web search, keep theirs, because the
// API requires it.
func withoutID(item chain.Value) chain.Value {
	if !rawjson.Has(item, "role") && !rawjson.Has(item, "call_id") {
		return item
	}
	return rawjson.With(item, "id", nil)
}

// storeItems writes the edited items back into their records. It also makes each output's type match that of its call.
func (c *copier) storeItems(noItemIDs bool) {
	var left []chain.Value
	isLeftEdited := false
	outputs := make(map[string]chain.Value) // for each call id, the type that its output must have
	for i := range c.starts[len(c.starts)-1] {
		it, stored := c.item(i), c.stored(i)
		items := c.current(i)
		for j := range items {
			if noItemIDs {
				items[j] = withoutID(items[j])
			}
			id, kind := rawjson.Member(items[j], "call_id").String(), rawjson.Member(items[j], "type")
			if kind.Is("custom_tool_call") {
				outputs[id] = chain.Quote("custom_tool_call_output")
			} else if outputs[id] != nil && strings.HasSuffix(kind.String(), "_output") {
				items[j] = rawjson.With(items[j], "type", outputs[id])
			}
		}
		isEdited := len(items) != 1 || !bytes.Equal(items[0], stored)
		if it.part != wholeRecord {
			left, isLeftEdited = append(left, items...), isLeftEdited || isEdited
		} else if isEdited {
			c.storeOwn(it, items)
		}
	}
	if isLeftEdited {
		entry := c.left[0].entry
		c.Replace(entry, rawjson.With(c.Record(entry), historyPath, rawjson.Join(left)))
	}
}

// storeOwn replaces an item that is a record of its own by the given items. A compaction's record stays, and the
// items that were added after it follow it.
func (c *copier) storeOwn(it item, items []chain.Value) {
	record := c.Record(it.entry)
	if it.side == compaction {
		record, items = rawjson.With(record, "type", chain.Quote("response_item")), items[1:]
	} else {
		c.Drop(it.entry)
	}
	for _, item := range items {
		if rawjson.Has(record, "payload") { // the oldest files store items without a wrapping record
			item = rawjson.With(record, "payload", item)
		}
		c.Append(it.entry, item)
	}
}
