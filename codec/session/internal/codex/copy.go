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
	isCustom  map[string]bool            // by id, the calls of custom tools
	replaced  map[int32][]rawjson.Object // for a part of the last compaction, the items that take its place
}

func (r *rollout) Copy(w io.Writer, how store.Copying) error {
	c := &copier{
		rollout: r, Rewrite: store.Rewrite{Index: r.Index}, noItemIDs: how.NoItemIDs,
		isCustom: make(map[string]bool), replaced: make(map[int32][]rawjson.Object),
	}
	// If the edits drop whole turns from the end of the history, the copy ends where they began. That also removes the
	// events that would display those turns.
	end, hasFailed := int64(math.MaxInt64), r.Summary().Failure != ""
	for e := range how.Edits {
		if c.apply(e); !e.Dropped || e.After != nil {
			end = math.MaxInt64
		} else if first := r.Entries.At(r.itemsOf(e.Seq)[0]); first.Kind == prompt && first.Parent == store.None {
			end = min(end, first.Place().Offset)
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
	if _, err := fmt.Fprintf(w, "%s\n", []byte(number(c.header(how.To)).JSON)); err != nil {
		return err
	}
	answered, header := r.Entries.At(r.answered).Place().Offset, r.Entries.At(r.meta).Place().Offset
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
		if isLate && failureIn(record.In("payload")) != nil {
			record = record.With("payload.error", nil)
		}
		if kind != "response_item" && kind != "compacted" && record.Get("role") == nil {
			record = renamed(record, how.To, r.threads...)
		}
		return number(record)
	})
}

// renamed replaces the ids of threads in a record by the copy's.
func renamed(record rawjson.Object, id string, threads ...chain.Value) rawjson.Object {
	for _, old := range threads {
		if old.IsString() && !old.Empty() {
			record = record.Replaced(old, chain.Quote(id))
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
	now, folder := chain.Quote(time.Now().UTC().Format(time.RFC3339)), c.payload(c.settings).Text("cwd")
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
	entries := c.itemsOf(e.Seq)
	var stored []rawjson.Object
	var edited [][]rawjson.Object // for each stored item, those that replace it
	for _, entry := range entries {
		item := rawjson.Split(bytes.Clone(c.payload(entry).JSON))
		stored, edited = append(stored, item), append(edited, []rawjson.Object{item})
	}
	switch whose, m := c.Entries.At(entries[0]).Kind, e.Message; {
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
		c.store(entries[i], stored[i], items)
	}
}

// editedReply distributes the blocks of m over the items of a reply. If a reasoning item is removed or changed, the
// items after it lose their ids, because the API refuses such an id without its reasoning.
func editedReply(items []rawjson.Object, m *store.Message) (edited [][]rawjson.Object) {
	var all []rawjson.Object
	for _, item := range items {
		all = append(all, blocksOf(item)...)
	}
	slots, unlinked := m.Slots(all, encodeOutput), false
	for i, item := range items {
		own := slots[:len(blocksOf(item))]
		if i == len(items)-1 { // it gets the slot that there is even without blocks
			own = slots
		}
		slots = slots[len(own):]
		replacements := editedItem(item, slices.Concat(own...))
		if item.Is("type", "reasoning") {
			unlinked = !slices.ContainsFunc(replacements, func(o rawjson.Object) bool { return o.Is("type", "reasoning") })
		} else if unlinked {
			removeIDs(replacements)
		}
		edited = append(edited, replacements)
	}
	return edited
}

// editedItem returns the items that replace one item of a reply, given the blocks that take its place. A message keeps
// those before the first call, and the others need items of their own.
func editedItem(item rawjson.Object, blocks []rawjson.Object) []rawjson.Object {
	n := 0
	for item.Get("role") != nil && n < len(blocks) && blocks[n].Get("call_id") == nil {
		n++
	}
	if !rawjson.Same(blocks[:n], blocksOf(item)) {
		if n == 0 {
			return asItems(blocks)
		}
		item = item.With("content", rawjson.Array(blocks[:n]))
	}
	return append([]rawjson.Object{item}, asItems(blocks[n:])...)
}

// blocksOf returns what is stored for each block of a reply's item: the parts of a message, or else the item itself.
func blocksOf(item rawjson.Object) []rawjson.Object {
	if item.Get("role") != nil {
		return partsOf(item.Get("content"))
	}
	return []rawjson.Object{item}
}

// asItems puts each text among the blocks of a reply into a message of its own.
func asItems(blocks []rawjson.Object) []rawjson.Object {
	for i, b := range blocks {
		if b.Get("text") != nil {
			blocks[i] = rawjson.Literal(`{"type":"message","role":"assistant","content":%s}`, rawjson.Array(blocks[i:i+1]))
		}
	}
	return blocks
}

// encodeOutput is the [store.Encoder] for a reply. A stored call gets new arguments only if a rule has shortened them.
// The input of other kinds of call never changes, because the common form has it only in a wrapper.
func encodeOutput(b store.Block, old rawjson.Object) rawjson.Object {
	switch arguments := chain.Quote(string(b.Arguments)); {
	case b.Kind == chain.Text && !bytes.Equal(b.Text, old.Get("text")):
		return rawjson.Literal(`{"type":"output_text","text":%s}`, b.Text)
	case b.Kind == chain.Call && old.JSON == nil:
		return rawjson.Literal(`{"type":"function_call","name":%s,"arguments":%s,"call_id":%s}`, b.Name, arguments, b.ID)
	case b.Kind == chain.Call:
		if stored := old.Get("arguments"); stored.IsString() && len(b.Arguments) < len(stored.Bytes())/2 {
			old = old.With("arguments", arguments)
		}
		return old.With("call_id", b.ID).Update("name", b.Name)
	case old.JSON != nil:
		return encodeInput(b, old)
	}
	return rawjson.Object{}
}

// editedInput returns the item of a user message or a result with the content of m.
func editedInput(item rawjson.Object, m *store.Message) rawjson.Object {
	path := contentPath(item)
	stored := partsOf(item.Get(path))
	parts := m.Encode(stored, encodeInput)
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

// encodeInput is the [store.Encoder] for the parts of a user message or a result.
func encodeInput(b store.Block, old rawjson.Object) rawjson.Object {
	const image = `{"type":"input_image","image_url":%s}`
	switch {
	case b.Kind == chain.Text && bytes.Equal(b.Text, old.Get("text")):
		return old
	case b.Kind == chain.Text:
		return rawjson.Literal(`{"type":"input_text","text":%s}`, b.Text)
	case b.Kind == chain.Image && b.Name != nil:
		return rawjson.Literal(image, b.DataURL())
	case b.Kind == chain.Image:
		return rawjson.Literal(image, b.Text)
	}
	return rawjson.Object{}
}

// newItems returns the items for a message that has no stored form.
func newItems(m *store.Message) []rawjson.Object {
	switch parts := m.Encode(nil, encodeInput); m.Role {
	case chain.Assistant:
		return asItems(m.Encode(nil, encodeOutput))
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

// removeIDs removes the ids of items. Calls that the provider runs itself, such as a web search, keep theirs, because
// the API requires it.
func removeIDs(items []rawjson.Object) {
	for i, item := range items {
		if item.Get("role|call_id") != nil {
			items[i] = item.With("id", nil)
		}
	}
}

// store puts items in the place of a stored item. It also makes each output's type match that of its call.
func (c *copier) store(entry int32, stored rawjson.Object, items []rawjson.Object) {
	if c.noItemIDs {
		removeIDs(items)
	}
	for i, item := range items {
		if id, kind := item.Text("call_id"), item.Text("type"); kind == "custom_tool_call" {
			c.isCustom[id] = true
		} else if c.isCustom[id] && strings.HasSuffix(kind, "_output") {
			items[i] = item.WithText("type", "custom_tool_call_output")
		}
	}
	if rawjson.Same(items, []rawjson.Object{stored}) {
		return
	} else if c.Entries.At(entry).Parent != store.None {
		c.replaced[entry] = items
		return
	}
	record := c.Record(entry)
	if entry == c.compaction { // its record stays, and the items that were added after it follow it
		record, items = record.WithText("type", "response_item"), items[1:]
	} else {
		c.Drop(entry)
	}
	for _, item := range items {
		if record.Get("payload") != nil {
			item = record.With("payload", item.JSON)
		}
		c.Append(entry, item)
	}
}

// storeCompaction writes the edited parts of the last compaction back into its record. Newer versions have a second
// list there, with an element for each part.
func (c *copier) storeCompaction() {
	if len(c.replaced) == 0 {
		return
	}
	record := c.Record(c.compaction)
	var parts, facts []rawjson.Object
	storedFacts := record.List(historyPath + "_metadata")
	for i, part := range record.List(historyPath) {
		items, isEdited := c.replaced[c.compaction+1+int32(i)]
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
	c.Replace(c.compaction, record)
}
