package codex

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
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
	noItemIDs bool
	opening   []rawjson.Object           // the new items that come before the first
	outputs   map[string]chain.Value     // for each call id, the type that its output must have
	replaced  map[int32][]rawjson.Object // for a part of the last compaction, the items that take its place
}

func (r *rollout) Copy(w io.Writer, how store.Copying) error {
	c := &copier{
		rollout: r, Rewrite: store.Rewrite{Index: r.Index}, noItemIDs: how.NoItemIDs,
		outputs: make(map[string]chain.Value), replaced: make(map[int32][]rawjson.Object),
	}
	// If the edits drop whole turns from the end of the history, the copy ends where they began. That also removes the
	// events that would display those turns.
	end, hasFailed := int64(math.MaxInt64), r.Summary().Failure != ""
	for e := range how.Edits {
		if c.apply(e); !e.Dropped || e.After != nil {
			end = math.MaxInt64
		} else if first := c.item(c.starts[e.Seq]); first.side == prompt && first.part == wholeRecord {
			end = min(end, c.Entries.At(first.entry).Place().Offset)
		}
	}
	c.storeCompaction()
	for _, entry := range r.skipped {
		c.Drop(entry)
	}
	// Codex resumes a file with ordinals only if none is missing or repeated. A new header has none.
	ordinal := -1
	number := func(record rawjson.Object) rawjson.Object {
		if ordinal++; !r.numbered || r.meta == store.None {
			return record.With("ordinal", nil)
		}
		return record.With("ordinal", rawjson.Int(ordinal))
	}
	if _, err := fmt.Fprintf(w, "%s\n", []byte(number(c.header(how.ID)).JSON)); err != nil {
		return err
	}
	answered, header := r.Entries.At(r.lastReply()).Place().Offset, r.Entries.At(r.meta).Place().Offset
	return c.Write(w, func(record rawjson.Object, offset int64) rawjson.Object {
		kind, event := record.Text("type"), record.Get("payload.type")
		isHeader := r.meta != store.None && (offset == header || offset < header && kind == "session_meta")
		isLate := offset > answered && kind == "event_msg"
		// After a context overflow, Codex stores a token count as large as the window. If the copy kept that count,
		// Codex would compact it at once.
		isStale := event.Is("token_count") && (how.NoUsage || isLate && hasFailed) || event.Is("error") && isLate
		if offset >= end || isHeader || isStale {
			return rawjson.Object{}
		}
		if isLate && failureIn(event, record.Get) != nil {
			record = record.With("payload.error", nil)
		}
		if kind != "response_item" && kind != "compacted" && record.Get("role") == nil {
			record = renamed(record, how.ID, r.threads...)
		}
		return number(record)
	})
}

// renamed replaces the ids of threads in a record by the copy's.
func renamed(record rawjson.Object, id string, threads ...chain.Value) rawjson.Object {
	for _, old := range threads {
		if old.IsString() && !old.Empty() && bytes.Contains(record.JSON, old) {
			record = rawjson.Split(bytes.ReplaceAll(record.JSON, old, chain.Quote(id)))
		}
	}
	return record
}

// header returns the copy's header, which has no base. If the file has lost its own, it is a minimal one.
func (c *copier) header(id string) rawjson.Object {
	if c.meta != store.None {
		header := c.Record(c.meta).With(basePath, nil).With("payload.forked_from_ordinal_exclusive", nil)
		return renamed(header, id, c.threads[len(c.threads)-1])
	}
	const header = `{"timestamp":%s,"type":"session_meta",` +
		`"payload":{"id":%s,"timestamp":%s,"cwd":%s,"originator":"turnwash","cli_version":""}}`
	now, folder := chain.Quote(time.Now().UTC().Format(time.RFC3339)), c.Seek(c.settings).Field("payload.cwd").String()
	return rawjson.Literal(header, now, chain.Quote(id), now, chain.Quote(folder))
}

func (c *copier) apply(e store.Edit) {
	var added []rawjson.Object
	for _, m := range e.After {
		added = append(added, newItems(&m)...)
	}
	if e.Seq < 0 {
		c.opening = added
		return
	}
	first := c.starts[e.Seq]
	var stored []rawjson.Object
	var edited [][]rawjson.Object // for each stored item, those that replace it
	for i := first; i < c.starts[e.Seq+1]; i++ {
		n := c.seekItem(c.item(i))
		item := rawjson.Split(bytes.Clone(c.Line.Value(n)))
		stored, edited = append(stored, item), append(edited, []rawjson.Object{item})
	}
	switch whose, m := c.item(first).side, e.Message; {
	case whose == compaction: // it must stay, or the history that it replaced would come back
	case e.Dropped:
		clear(edited)
	case m == nil:
	case (whose == model) != (m.Role == chain.Assistant):
		clear(edited)
		edited[0] = newItems(m)
	case whose == model:
		edited = editedReply(stored, m)
	default:
		edited[0][0] = editedInput(stored[0], m)
	}
	edited[0], c.opening = append(c.opening, edited[0]...), nil
	edited[len(edited)-1] = append(edited[len(edited)-1], added...)
	for i, items := range edited {
		c.store(c.item(first+int32(i)), stored[i], items)
	}
}

// editedReply distributes the blocks of m over the items of a reply. If a reasoning item is removed or changed, the
// items after it lose their ids, because the API refuses such an id without its reasoning.
func editedReply(items []rawjson.Object, m *store.Message) (edited [][]rawjson.Object) {
	var starts []int
	blocks := 0
	for _, item := range items {
		starts = append(starts, blocks)
		if item.Get("role") != nil {
			blocks += len(partsOf(item.Get("content")))
		} else {
			blocks++
		}
	}
	slots, unlinked := m.Slots(blocks), false
	starts = append(starts, len(slots))
	for i, item := range items {
		own := slices.Concat(slots[starts[i]:starts[i+1]]...)
		if item.Get("type").Is("reasoning") {
			unlinked = !slices.ContainsFunc(own, func(b store.Block) bool { return b.Same })
		} else if unlinked {
			item = withoutID(item)
		}
		edited = append(edited, editedItem(item, own, starts[i]))
	}
	return edited
}

// editedItem returns the items that replace one item of a reply, given the blocks that take its place. The item's first
// block had the index firstBlock in the reply.
func editedItem(item rawjson.Object, blocks []store.Block, firstBlock int) (items []rawjson.Object) {
	if stored := partsOf(item.Get("content")); item.Get("role") != nil {
		// From the first new block that is not text, the blocks need items of their own.
		n := slices.IndexFunc(blocks, func(b store.Block) bool { return b.Kind != chain.Text && b.From < 0 })
		if n < 0 {
			n = len(blocks)
		}
		parts := encodeBlocks(blocks[:n], stored, firstBlock, "output_text")
		if rawjson.Same(parts, stored) {
			items = append(items, item)
		} else if parts != nil {
			items = append(items, item.With("content", rawjson.Array(parts)))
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
func editedCall(item rawjson.Object, b store.Block) rawjson.Object {
	item = item.With("call_id", b.ID).Update("name", b.Name)
	stored := item.Get("arguments")
	if stored.IsString() && len(b.Arguments) < len(stored.Bytes())/2 { // a rule has shortened the arguments
		item = item.With("arguments", chain.Quote(string(b.Arguments)))
	}
	return item
}

// editedInput returns the item of a user message or a result with the content of m.
func editedInput(item rawjson.Object, m *store.Message) rawjson.Object {
	path := "tools"
	switch {
	case item.Get("output.content") != nil:
		path = "output.content"
	case item.Get("role") != nil:
		path = "content"
	case item.Get("output") != nil:
		path = "output"
	}
	stored := partsOf(item.Get(path))
	parts := encodeBlocks(m.InStoredOrder(len(stored)), stored, 0, "input_text")
	switch {
	case item.Get("role") == nil && m.Role != chain.Result:
		return userItem(parts)
	case m.Role == chain.Result:
		item = item.With("call_id", chain.Quote(m.CallID))
	}
	switch {
	case rawjson.Same(parts, stored), path == "tools":
		return item
	case m.Role == chain.Result:
		return item.With(path, outputOf(parts))
	}
	return item.With(path, rawjson.Array(parts))
}

// partsOf returns content as a list of parts, one for each block that [rollout.addContent] makes of it.
func partsOf(content chain.Value) []rawjson.Object {
	if content.IsArray() || !content.Exists() {
		return rawjson.Split(content).List("")
	}
	return []rawjson.Object{rawjson.Literal(`{"type":"input_text","text":%s}`, rawjson.AsString(content))}
}

// encodeBlocks returns the JSON of each block as a part of a message. An unchanged block keeps its stored part: block
// firstBlock of the message is stored[0].
func encodeBlocks(blocks []store.Block, stored []rawjson.Object, firstBlock int, textType string) []rawjson.Object {
	var parts []rawjson.Object
	for _, b := range blocks {
		switch from := b.From - firstBlock; {
		case from >= 0 && from < len(stored) &&
			(b.Same || b.Kind == chain.Text && bytes.Equal(b.Text, stored[from].Get("text"))):
			parts = append(parts, stored[from])
		case b.Kind == chain.Text:
			parts = append(parts, rawjson.Literal(`{"type":%s,"text":%s}`, chain.Quote(textType), b.Text))
		case b.Kind == chain.Image:
			url := b.Text
			if b.Name != nil {
				url = b.DataURL()
			}
			parts = append(parts, rawjson.Literal(`{"type":"input_image","image_url":%s}`, url))
		}
	}
	return parts
}

// newItems returns the items for a message that has no stored form.
func newItems(m *store.Message) []rawjson.Object {
	switch parts := encodeBlocks(m.Blocks, nil, 0, "input_text"); m.Role {
	case chain.Assistant:
		return replyItems(m.Blocks...)
	case chain.Result:
		const result = `{"type":"function_call_output","call_id":%s,"output":%s}`
		return []rawjson.Object{rawjson.Literal(result, chain.Quote(m.CallID), outputOf(parts))}
	default:
		return []rawjson.Object{userItem(parts)}
	}
}

func userItem(parts []rawjson.Object) rawjson.Object {
	return rawjson.Literal(`{"type":"message","role":"user","content":%s}`, rawjson.Array(parts))
}

// outputOf returns the output of a result: a string for a single text, and otherwise the list of parts.
func outputOf(parts []rawjson.Object) chain.Value {
	if len(parts) == 1 && parts[0].Get("text") != nil {
		return parts[0].Get("text")
	}
	return rawjson.Array(parts)
}

// replyItems returns a new item for each text and each call among the blocks of a reply.
func replyItems(blocks ...store.Block) (items []rawjson.Object) {
	const text = `{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`
	const call = `{"type":"function_call","name":%s,"arguments":%s,"call_id":%s}`
	for _, b := range blocks {
		switch b.Kind {
		case chain.Text:
			items = append(items, rawjson.Literal(text, b.Text))
		case chain.Call:
			items = append(items, rawjson.Literal(call, b.Name, chain.Quote(string(b.Arguments)), b.ID))
		}
	}
	return items
}

// withoutID removes an item's id. Calls that the provider runs itself, such as a web search, keep theirs, because the
// API requires it.
func withoutID(item rawjson.Object) rawjson.Object {
	if item.Get("role") == nil && item.Get("call_id") == nil {
		return item
	}
	return item.With("id", nil)
}

// store puts items in the place of a stored item. It also makes each output's type match that of its call.
func (c *copier) store(it item, stored rawjson.Object, items []rawjson.Object) {
	for i, item := range items {
		if c.noItemIDs {
			items[i] = withoutID(item)
		}
		if id, kind := item.Text("call_id"), item.Text("type"); kind == "custom_tool_call" {
			c.outputs[id] = chain.Quote("custom_tool_call_output")
		} else if c.outputs[id] != nil && strings.HasSuffix(kind, "_output") {
			items[i] = items[i].With("type", c.outputs[id])
		}
	}
	switch {
	case rawjson.Same(items, []rawjson.Object{stored}):
	case it.part != wholeRecord:
		c.replaced[it.part] = items
	default:
		c.storeOwn(it, items)
	}
}

// storeCompaction writes the edited parts of the last compaction back into its record. Newer versions have a second
// list there, with an element for each part.
func (c *copier) storeCompaction() {
	if len(c.replaced) == 0 {
		return
	}
	record := c.Record(c.left[0].entry)
	var parts, facts []rawjson.Object
	storedFacts := record.List(historyPath + "_metadata")
	for i, part := range record.List(historyPath) {
		items, isEdited := c.replaced[int32(i)]
		if !isEdited {
			items = []rawjson.Object{part}
		}
		if parts = append(parts, items...); i < len(storedFacts) {
			facts = append(facts, slices.Repeat(storedFacts[i:i+1], len(items))...)
		}
	}
	record = record.With(historyPath, rawjson.Array(parts))
	if storedFacts != nil {
		record = record.With(historyPath+"_metadata", rawjson.Array(facts))
	}
	c.Replace(c.left[0].entry, record)
}

// storeOwn replaces an item that is a record of its own by the given items. A compaction's record stays, and the
// items that were added after it follow it.
func (c *copier) storeOwn(it item, items []rawjson.Object) {
	record := c.Record(it.entry)
	if it.side == compaction {
		record, items = record.With("type", chain.Quote("response_item")), items[1:]
	} else {
		c.Drop(it.entry)
	}
	for _, item := range items {
		if record.Get("payload") != nil { // the oldest files store items without a wrapping record
			item = record.With("payload", item.JSON)
		}
		c.Append(it.entry, item)
	}
}
