package claude

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A copier turns edits of messages into edits of lines. One line may hold several messages,
// and one reply several lines.
type copier struct {
	*transcript
	store.Rewrite
	drafts map[int32]*draft
	// anchor is the latest line on the path, from which new lines hang.
	anchor int32
	err    error
}

// A draft is a line whose content is being changed. Each stored block has a slot.
type draft struct {
	record chain.Value
	stored []chain.Value
	slots  [][]chain.Value
}

// Copy implements [store.Copier].
func (t *transcript) Copy(w io.Writer, id string, edits []store.Edit) error {
	const segment = "compactMetadata.preservedSegment."
	c := &copier{transcript: t, drafts: make(map[int32]*draft), Rewrite: store.Rewrite{
		Index: t.Index, Parent: "parentUuid", NewID: func() string { return store.UUID(time.Time{}) },
		Ends: []string{"leafUuid", "logicalParentUuid", segment + "tailUuid", segment + "anchorUuid"}, Starts: []string{segment + "headUuid"},
	}}
	failures, err := t.failures()
	for _, entry := range failures {
		c.Drop(entry)
	}
	c.apply(edits)
	if err := cmp.Or(err, c.err); err != nil {
		return err
	}
	return c.Write(w, func(record chain.Value, _ int64) chain.Value {
		if !store.Has(record, "sessionId") {
			return record
		}
		return store.With(record, "sessionId", chain.Quote(id))
	})
}

func (c *copier) apply(edits []store.Edit) {
	var opening []store.Message
	if len(edits) > 0 && edits[0].Seq < 0 {
		opening, edits = edits[0].After, edits[1:]
	}
	// New lines are added once all lines have their content, since a line may have to move first.
	after := make(map[int][]store.Message)
	for _, e := range edits {
		it, m := c.items[e.Seq], e.Message
		isReply := c.Entries.At(it.entry).Kind == reply
		if after[e.Seq] = e.After; m != nil && isReply != (m.Role == chain.Assistant) {
			after[e.Seq], e.Dropped = append([]store.Message{*m}, e.After...), true
		}
		switch {
		case e.Dropped:
			c.edit(it, new(store.Message))
		case m != nil:
			c.edit(it, m)
		}
	}
	for seq, it := range c.items {
		for _, entry := range c.linesOf(it) {
			if seq == 0 && opening != nil { // nothing can hang before the first line, so that one moves
				c.anchor, c.marks[entry] = entry, c.marks[entry]&^onPath
				c.draftOf(entry)
				c.add(opening)
				opening = nil
			}
			c.finish(entry)
		}
		c.add(after[seq])
	}
}

func (c *copier) linesOf(it item) []int32 {
	if c.Entries.At(it.entry).Kind == reply {
		return slices.Collect(c.lines(it.entry))
	}
	return []int32{it.entry}
}

func (c *copier) draftOf(entry int32) *draft {
	if c.drafts[entry] == nil {
		record, err := c.Record(entry)
		d := &draft{record: record, stored: blocksOf(store.At(record, "message.content"))}
		for _, block := range d.stored {
			d.slots = append(d.slots, []chain.Value{block})
		}
		c.drafts[entry], c.err = d, cmp.Or(c.err, err)
	}
	return c.drafts[entry]
}

func blocksOf(content chain.Value) []chain.Value {
	if content.IsString() {
		return []chain.Value{store.Fill(`{"type":"text","text":%s}`, content)}
	}
	return store.Elements(content)
}

// edit puts a message in the place of a stored one. A message without a role leaves nothing.
func (c *copier) edit(it item, m *store.Message) {
	if it.block != wholeLine {
		d := c.draftOf(it.entry)
		if int(it.block) < len(d.stored) {
			d.slots[it.block] = editedResult(d.stored[it.block], m)
		}
		return
	}
	var stored []chain.Value
	var places []*[]chain.Value
	for _, entry := range c.linesOf(it) {
		d := c.draftOf(entry)
		for i, block := range d.stored {
			if !store.Member(block, "type").Is("tool_result") {
				stored, places = append(stored, block), append(places, &d.slots[i])
			}
		}
	}
	if d := c.draftOf(it.entry); places == nil {
		d.slots = append(d.slots, nil)
		places = append(places, &d.slots[len(d.slots)-1])
	}
	for i, slot := range m.Slots(len(stored)) {
		*places[i] = spell(slot, stored)
	}
}

func editedResult(result chain.Value, m *store.Message) []chain.Value {
	var stored []chain.Value
	if content := store.Member(result, "content"); !content.Empty() {
		stored = blocksOf(content)
	}
	blocks := spell(slices.Concat(m.Slots(len(stored))...), stored)
	if m.Role != chain.Result {
		return blocks
	}
	if !slices.EqualFunc(blocks, stored, slices.Equal) {
		result = store.With(result, "content", store.Array(blocks))
	}
	return []chain.Value{store.With(result, "tool_use_id", chain.Quote(m.CallID))}
}

// spell writes blocks as Anthropic does.
func spell(blocks []store.Block, stored []chain.Value) (spelled []chain.Value) {
	for _, b := range blocks {
		switch isStored := b.From >= 0 && b.From < len(stored); {
		case b.Same && isStored:
			spelled = append(spelled, stored[b.From])
		case b.Kind == chain.Text:
			spelled = append(spelled, store.Fill(`{"type":"text","text":%s}`, b.Text))
		case b.Kind&(chain.Image|chain.File) != 0:
			kind, source := map[chain.Kind]string{chain.Image: "image", chain.File: "document"}[b.Kind], store.Fill(`{"type":"url","url":%s}`, b.Text)
			if b.Name != nil {
				source = store.Fill(`{"type":"base64","media_type":%s,"data":%s}`, b.Name, b.Text)
			}
			spelled = append(spelled, store.Fill(`{"type":%s,"source":%s}`, chain.Quote(kind), source))
		case b.Kind == chain.Call && isStored:
			spelled = append(spelled, store.With(store.With(store.With(stored[b.From], "id", b.ID), "name", b.Name), "input", b.Arguments))
		case b.Kind == chain.Call:
			spelled = append(spelled, store.Fill(`{"type":"tool_use","id":%s,"name":%s,"input":%s}`, b.ID, b.Name, b.Arguments))
		case b.Kind == chain.Thinking && b.Text != nil && b.Signature != nil:
			spelled = append(spelled, store.Fill(`{"type":"thinking","thinking":%s,"signature":%s}`, b.Text, b.Signature))
		}
	}
	return spelled
}

// finish gives a line its new content. Claude Code finds a line beside the path only by the
// result that it holds, so one that has changed moves onto the path.
func (c *copier) finish(entry int32) {
	isOnPath := c.marks[entry]&onPath != 0
	if isOnPath {
		c.anchor = entry
	}
	d := c.drafts[entry]
	delete(c.drafts, entry)
	if d == nil {
		return
	}
	content, record := slices.Concat(d.slots...), d.record
	if !slices.EqualFunc(content, d.stored, slices.Equal) {
		record = store.With(record, "message.content", store.Array(content))
	} else if isOnPath || c.anchor != entry {
		return
	}
	if !slices.ContainsFunc(content, func(block chain.Value) bool { return store.Has(block, "tool_use_id") }) {
		record = store.With(store.With(record, "toolUseResult", nil), "sourceToolAssistantUUID", nil)
	}
	if c.Replace(entry, record); len(content) == 0 || !isOnPath {
		c.Drop(entry)
	}
	if len(content) > 0 && !isOnPath {
		c.Append(cmp.Or(c.anchor, entry), record)
	}
}

// add writes new messages after the anchor, with its time and place.
func (c *copier) add(messages []store.Message) {
	for _, m := range messages {
		like, err := c.Record(cmp.Or(c.anchor, c.items[0].entry))
		c.err = cmp.Or(c.err, err)
		content := store.Array(spell(m.Blocks, nil))
		if m.Role == chain.Result {
			failed := map[bool]chain.Value{true: chain.Value("true"), false: chain.Value("false")}[m.Failed]
			content = store.Fill(`[{"type":"tool_result","tool_use_id":%s,"content":%s,"is_error":%s}]`, chain.Quote(m.CallID), content, failed)
		}
		record := store.Fill(`{"parentUuid":null,"isSidechain":false,"type":"user","message":{"role":"user","content":%s}}`, content)
		if m.Role == chain.Assistant {
			model, _ := c.LastModel()
			record = store.Fill(`{"parentUuid":null,"isSidechain":false,"type":"assistant","message":{"id":%s,"type":"message","role":"assistant",`+
				`"model":%s,"content":%s,"stop_reason":"end_turn","usage":{"input_tokens":0,"output_tokens":0}}}`,
				chain.Quote("msg_"+c.NewID()), chain.Quote(model.ID), content)
		}
		for _, name := range inherited {
			if v := store.Member(like, name); v != nil {
				record = store.With(record, name, v)
			}
		}
		c.Append(cmp.Or(c.anchor, c.items[0].entry), record)
	}
}

var inherited = []string{"isSidechain", "timestamp", "userType", "entrypoint", "cwd", "sessionId", "version", "gitBranch"}
