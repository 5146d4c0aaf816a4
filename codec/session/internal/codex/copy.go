package codex

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A copier turns edits of messages into edits of items. An item is a record's payload, or an
// element of the history that a compaction left.
type copier struct {
	*rollout
	store.Rewrite
	edited map[int32][]chain.Value // by the number of an item, what takes its place
	err    error
}

// ForgetItemIDs implements [store.Linker].
func (r *rollout) ForgetItemIDs() { r.forgetsIDs = true }

// Copy implements [store.Copier].
func (r *rollout) Copy(w io.Writer, id string, edits []store.Edit) error {
	c := &copier{rollout: r, Rewrite: store.Rewrite{Index: r.Index}, edited: make(map[int32][]chain.Value)}
	summary, err := r.Summary()
	for _, e := range edits {
		c.apply(e)
	}
	c.storeItems()
	if err := cmp.Or(err, c.err); err != nil {
		return err
	}
	end, answered, ordinal := c.rewoundFrom(edits), r.Entries.At(r.lastReply()).Place().Offset, -1
	if r.meta == store.None {
		if _, err := w.Write(append(c.newHeader(id), '\n')); err != nil {
			return err
		}
	}
	return c.Write(w, func(record chain.Value, offset int64) chain.Value {
		kind, field := store.Member(record, "type"), func(path string) chain.Value { return store.At(record, path) }
		// After an overflow Codex stores a count that fills the window, and would compact the copy at once.
		isStale := field("payload.type").Is("error") || field("payload.type").Is("token_count") && summary.Failure != ""
		if offset >= end || offset > answered && kind.Is("event_msg") && isStale {
			return nil
		}
		if offset > answered && kind.Is("event_msg") && failureIn(field("payload.type"), field) != nil {
			record = store.With(record, "payload.error", nil)
		}
		if !kind.Is("response_item") && !kind.Is("compacted") && field("role") == nil && summary.ID != "" {
			record = bytes.ReplaceAll(record, chain.Quote(summary.ID), chain.Quote(id))
		}
		// Codex resumes a numbered file only if no number is missing or repeated.
		if stored, err := strconv.Atoi(field("ordinal").String()); r.meta == store.None && err == nil {
			record = store.With(record, "ordinal", nil) // the new header is that of a file without numbers
		} else if ordinal < 0 && err == nil {
			ordinal = stored
		}
		if ordinal >= 0 {
			record, ordinal = store.With(record, "ordinal", strconv.AppendInt(nil, int64(ordinal), 10)), ordinal+1
		}
		return record
	})
}

// newHeader returns the least that Codex needs in the place of a lost header.
func (c *copier) newHeader(id string) chain.Value {
	var settings chain.Value
	if c.settings != store.None {
		settings, _ = c.Record(c.settings) // the pass over the file meets the same error
	}
	now, folder := chain.Quote(time.Now().UTC().Format(time.RFC3339)), chain.Quote(store.At(settings, "payload.cwd").String())
	return store.Fill(`{"timestamp":%s,"type":"session_meta","payload":{"id":%s,"timestamp":%s,"cwd":%s,"originator":"turnwash","cli_version":""}}`,
		now, chain.Quote(id), now, folder)
}

// rewoundFrom returns the offset from which all messages are dropped. The events that would show them go too.
func (c *copier) rewoundFrom(edits []store.Edit) int64 {
	end, next := int64(math.MaxInt64), len(c.starts)-1
	for _, e := range slices.Backward(edits) {
		if e.Seq != next-1 || !e.Dropped || e.After != nil {
			break
		}
		if next = e.Seq; c.item(c.starts[next]).side == prompt && c.item(c.starts[next]).part == own {
			end = c.Entries.At(c.item(c.starts[next]).entry).Place().Offset
		}
	}
	return end
}

func (c *copier) stored(i int32) chain.Value {
	n, err := c.seek(c.item(i))
	if c.err = cmp.Or(c.err, err); err != nil {
		return nil
	}
	return bytes.Clone(c.line.Value(n))
}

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
	case whose == compaction: // without it the history before it would come back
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

// editReply also deletes the ids of the items that were linked to reasoning which has gone.
func (c *copier) editReply(first, end int32, m *store.Message) {
	var items []chain.Value
	var starts []int
	blocks := 0
	for i := first; i < end; i++ {
		item := c.stored(i)
		items, starts = append(items, item), append(starts, blocks)
		if store.Has(item, "role") {
			blocks += len(partsOf(store.Member(item, "content")))
		} else {
			blocks++
		}
	}
	slots, unlinked := m.Slots(blocks), false
	starts = append(starts, len(slots))
	for i, item := range items {
		own := slices.Concat(slots[starts[i]:starts[i+1]]...)
		if store.Member(item, "type").Is("reasoning") {
			unlinked = !slices.ContainsFunc(own, func(b store.Block) bool { return b.Same })
		} else if unlinked {
			item = withoutID(item)
		}
		c.edited[first+int32(i)] = editedItem(item, own, starts[i])
	}
}

func editedItem(item chain.Value, blocks []store.Block, firstBlock int) (items []chain.Value) {
	if stored := partsOf(store.Member(item, "content")); store.Has(item, "role") {
		isText := func(b store.Block) bool { return b.Kind == chain.Text || b.From >= 0 }
		n := len(blocks)
		if i := slices.IndexFunc(blocks, func(b store.Block) bool { return !isText(b) }); i >= 0 {
			n = i
		}
		if parts := spell(blocks[:n], stored, firstBlock, "output_text"); slices.EqualFunc(parts, stored, slices.Equal) {
			items = append(items, item)
		} else if parts != nil {
			items = append(items, store.With(item, "content", store.Array(parts)))
		}
		return append(items, newItems(&store.Message{Role: chain.Assistant, Blocks: blocks[n:]})...)
	}
	for _, b := range blocks {
		switch {
		case b.Same:
			items = append(items, item)
		case b.Kind == chain.Call && b.From >= 0:
			items = append(items, editedCall(item, b))
		default:
			items = append(items, newItems(&store.Message{Role: chain.Assistant, Blocks: []store.Block{b}})...)
		}
	}
	return items
}

// editedCall leaves the input of a call that is no function's, which the common form wraps.
func editedCall(item chain.Value, b store.Block) chain.Value {
	if item = store.With(item, "call_id", b.ID); store.Has(item, "name") {
		item = store.With(item, "name", b.Name)
	}
	if stored := store.Member(item, "arguments"); stored.IsString() && len(b.Arguments) < len(stored.Bytes())/2 { // it was cut
		item = store.With(item, "arguments", chain.Quote(string(b.Arguments)))
	}
	return item
}

func editedInput(item chain.Value, m *store.Message) chain.Value {
	path := "content"
	if store.At(item, "output.content") != nil {
		path = "output.content"
	} else if !store.Has(item, "role") {
		path = map[bool]string{true: "output", false: "tools"}[store.Has(item, "output")]
	}
	stored := partsOf(store.At(item, path))
	parts := spell(slices.Concat(m.Slots(len(stored))...), stored, 0, "input_text")
	switch {
	case !store.Has(item, "role") && m.Role != chain.Result:
		return store.Fill(`{"type":"message","role":"user","content":%s}`, store.Array(parts))
	case m.Role == chain.Result:
		item = store.With(item, "call_id", chain.Quote(m.CallID))
	}
	switch {
	case slices.EqualFunc(parts, stored, slices.Equal), path == "tools":
		return item
	case m.Role == chain.Result && len(parts) == 1 && store.Has(parts[0], "text"):
		return store.With(item, path, store.Member(parts[0], "text"))
	}
	return store.With(item, path, store.Array(parts))
}

// partsOf returns a part for each block that [rollout.addContent] makes of content.
func partsOf(content chain.Value) []chain.Value {
	if content.IsArray() || !content.Exists() {
		return store.Elements(content)
	}
	return []chain.Value{store.Fill(`{"type":"input_text","text":%s}`, store.AsString(content))}
}

// spell writes blocks as the parts of a message. The stored parts count from firstBlock.
func spell(blocks []store.Block, stored []chain.Value, firstBlock int, textType string) (parts []chain.Value) {
	for _, b := range blocks {
		switch from := b.From - firstBlock; {
		case from >= 0 && from < len(stored) && (b.Same || b.Kind == chain.Text && bytes.Equal(b.Text, store.Member(stored[from], "text"))):
			parts = append(parts, stored[from])
		case b.Kind == chain.Text:
			parts = append(parts, store.Fill(`{"type":%s,"text":%s}`, chain.Quote(textType), b.Text))
		case b.Kind == chain.Image && b.Name == nil:
			parts = append(parts, store.Fill(`{"type":"input_image","image_url":%s}`, b.Text))
		case b.Kind == chain.Image:
			parts = append(parts, store.Fill(`{"type":"input_image","image_url":%s}`, chain.Quote("data:"+b.Name.String()+";base64,"+b.Text.String())))
		}
	}
	return parts
}

func newItems(m *store.Message) (items []chain.Value) {
	parts := spell(m.Blocks, nil, 0, "input_text")
	switch {
	case m.Role == chain.Result && len(parts) == 1 && store.Has(parts[0], "text"):
		return []chain.Value{store.Fill(`{"type":"function_call_output","call_id":%s,"output":%s}`, chain.Quote(m.CallID), store.Member(parts[0], "text"))}
	case m.Role == chain.Result:
		return []chain.Value{store.Fill(`{"type":"function_call_output","call_id":%s,"output":%s}`, chain.Quote(m.CallID), store.Array(parts))}
	case m.Role != chain.Assistant:
		return []chain.Value{store.Fill(`{"type":"message","role":"user","content":%s}`, store.Array(parts))}
	}
	for _, b := range m.Blocks {
		switch b.Kind {
		case chain.Text:
			items = append(items, store.Fill(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`, b.Text))
		case chain.Call:
			items = append(items, store.Fill(`{"type":"function_call","name":%s,"arguments":%s,"call_id":%s}`, b.Name, chain.Quote(string(b.Arguments)), b.ID))
		default:
		}
	}
	return items
}

// withoutID spares the calls that the provider answers itself, which cannot do without theirs.
func withoutID(item chain.Value) chain.Value {
	if !store.Has(item, "role") && !store.Has(item, "call_id") {
		return item
	}
	return store.With(item, "id", nil)
}

// storeItems puts the edited items into their records.
func (c *copier) storeItems() {
	var left []chain.Value
	isLeftEdited := false
	outputs := make(map[string]chain.Value) // by a call's id, the type that its output must have
	for i := range c.starts[len(c.starts)-1] {
		it, stored := c.item(i), c.stored(i)
		items := c.current(i)
		for j := range items {
			if c.forgetsIDs {
				items[j] = withoutID(items[j])
			}
			if id, kind := store.Member(items[j], "call_id").String(), store.Member(items[j], "type"); kind.Is("custom_tool_call") {
				outputs[id] = chain.Quote("custom_tool_call_output")
			} else if outputs[id] != nil && strings.HasSuffix(kind.String(), "_output") {
				items[j] = store.With(items[j], "type", outputs[id])
			}
		}
		isEdited := len(items) != 1 || !bytes.Equal(items[0], stored)
		if it.part != own {
			left, isLeftEdited = append(left, items...), isLeftEdited || isEdited
		} else if isEdited {
			c.storeOwn(it, items)
		}
	}
	if isLeftEdited {
		record, err := c.Record(c.left[0].entry)
		c.err = cmp.Or(c.err, err)
		c.Replace(c.left[0].entry, store.With(record, "payload.replacement_history", store.Array(left)))
	}
}

func (c *copier) storeOwn(it item, items []chain.Value) {
	record, err := c.Record(it.entry)
	if c.err = cmp.Or(c.err, err); it.side == compaction {
		record, items = store.With(record, "type", chain.Quote("response_item")), items[1:]
	} else {
		c.Drop(it.entry)
	}
	for _, item := range items {
		if store.Has(record, "payload") { // the oldest files have bare items
			item = store.With(record, "payload", item)
		}
		c.Append(it.entry, item)
	}
}
