package pi

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

type copier struct {
	*tree
	store.Rewrite
	err error
}

// Copy implements [store.Copier].
func (t *tree) Copy(w io.Writer, id string, edits []store.Edit) error {
	c := &copier{tree: t, Rewrite: store.Rewrite{Index: t.Index}}
	if t.version > 1 {
		c.Parent, c.Ends, c.Starts = "parentId", []string{"appendParentId"}, []string{"firstKeptEntryId"}
		c.NewID = func() string { return store.UUID(time.Time{})[:8] }
	}
	failures, err := t.failures()
	for _, e := range edits {
		c.apply(e)
	}
	for _, entry := range failures {
		if stored, _ := (&store.Rewrite{Index: t.Index}).Record(entry); store.At(stored, "message.content").Empty() {
			c.Drop(entry)
		} else {
			c.Replace(entry, store.With(c.record(entry), "message.errorMessage", nil))
		}
	}
	if err := cmp.Or(err, c.err); err != nil {
		return err
	}
	return c.Write(w, func(record chain.Value, offset int64) chain.Value { return c.finish(record, offset, id) })
}

func (c *copier) record(entry int32) chain.Value {
	record, err := c.Record(entry)
	c.err = cmp.Or(c.err, err)
	return record
}

func (c *copier) apply(e store.Edit) {
	entry := c.context[max(e.Seq, 0)]
	if e.Seq < 0 { // new messages follow the entry before the first, or the summary that is the first
		entry = cmp.Or(c.Entries.At(entry).Parent, entry)
	}
	switch kind := c.Entries.At(entry).Kind; {
	case kind == compactionEntry && e.After != nil && c.compacted > 1: // it stands after the entries that it keeps
		entry = cmp.Or(c.Entries.At(c.context[1]).Parent, entry)
	case kind == compactionEntry:
	case e.Dropped:
		c.Drop(entry)
	case e.Message != nil:
		c.edit(entry, e.Message)
	}
	for _, m := range e.After {
		stamp := store.Member(c.record(entry), "timestamp")
		c.Append(entry, store.Fill(`{"type":"message","timestamp":%s,"message":%s}`, stamp, c.message(&m, spell(m.Blocks, nil), stamp)))
	}
}

func (c *copier) edit(entry int32, m *store.Message) {
	record, path := c.record(entry), "message.content"
	if c.Entries.At(entry).Kind == customMessageEntry {
		path = "content"
	}
	content, edit := store.At(record, path), c.edits[entry]
	if edit != none { // a later record replaces the content
		replacement := store.Member(c.record(edit), "replacement")
		if content = store.Member(replacement, "content"); content == nil {
			content = replacement
		}
	}
	stored := store.Elements(content)
	blocks := spell(slices.Concat(m.Slots(len(stored))...), stored)
	wasUser := store.At(record, "message.role").Is("user")
	switch {
	case m.Role == chain.User && !wasUser && path != "content":
		record = store.With(record, "message", c.message(m, blocks, store.Member(record, "timestamp")))
	case m.Role == chain.Result:
		for _, name := range ResultIDs {
			if store.At(record, "message."+name) != nil {
				record = store.With(record, "message."+name, chain.Quote(m.CallID))
			}
		}
	}
	if !slices.EqualFunc(blocks, stored, slices.Equal) {
		if record = store.With(record, path, store.Array(blocks)); edit != none {
			c.Replace(edit, store.With(c.record(edit), "replacement", store.Fill(`{"content":%s}`, store.Array(blocks))))
		}
	}
	c.Replace(entry, record)
}

func (c *copier) message(m *store.Message, blocks []chain.Value, stamp chain.Value) chain.Value {
	content, at := store.Array(blocks), store.Timestamp(stamp)
	switch m.Role {
	case chain.Result:
		return store.Fill(`{"role":"toolResult","toolCallId":%s,"toolName":%s,"content":%s,"isError":%s,"timestamp":%s}`,
			chain.Quote(m.CallID), chain.Quote(m.Tool), content, strconv.AppendBool(nil, m.Failed), at)
	case chain.Assistant:
		const usage = `{"input":0,"output":0,"cacheRead":0,"cacheWrite":0,"totalTokens":0,"cost":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0,"total":0}}`
		model, _ := c.LastModel()
		return store.Fill(`{"role":"assistant","content":%s,"api":%s,"provider":%s,"model":%s,"usage":`+usage+`,"stopReason":"stop","timestamp":%s}`,
			content, chain.Quote(model.API), chain.Quote(model.Provider), chain.Quote(model.ID), at)
	default:
		return store.Fill(`{"role":"user","content":%s,"timestamp":%s}`, content, at)
	}
}

// spell writes blocks. The common form is pi's own, so a stored block keeps its other members.
func spell(blocks []store.Block, stored []chain.Value) (spelled []chain.Value) {
	for _, b := range blocks {
		var old chain.Value
		if b.From >= 0 && b.From < len(stored) {
			old = stored[b.From]
		}
		block, signature := old, "thoughtSignature"
		switch {
		case b.Same && old != nil:
		case b.Kind == chain.Text:
			block, signature = store.Fill(`{"type":"text","text":%s}`, b.Text), "textSignature"
		case b.Kind == chain.Image:
			block = store.Fill(`{"type":"image","data":%s,"mimeType":%s}`, b.Text, b.Name)
		case b.Kind == chain.Call:
			block = store.Fill(`{"type":"toolCall","id":%s,"name":%s,"arguments":%s}`, b.ID, b.Name, b.Arguments)
		case b.Kind == chain.Thinking && b.Text != nil:
			block, signature = store.Fill(`{"type":"thinking","thinking":%s}`, b.Text), "thinkingSignature"
		}
		if block != nil && (!b.Same || old == nil) && b.Signature != nil {
			block = store.With(block, signature, b.Signature)
		}
		if block != nil {
			spelled = append(spelled, block)
		}
	}
	return spelled
}

// finish gives the header its new id, and mends the references that are no links.
func (c *copier) finish(record chain.Value, offset int64, id string) chain.Value {
	const index = "firstKeptEntryIndex"
	kind := kindNamed(store.Member(record, "type").Bytes())
	target := c.Entries.Find(store.Hash(store.Member(record, "targetId")))
	switch {
	case offset == c.Header.Place().Offset:
		return store.With(record, "id", chain.Quote(id))
	case kind == messageEntry && store.At(record, "message.role").Blank():
		return nil
	case kind == leafEntry && target != none:
		return store.With(record, "targetId", c.LastID(target))
	case kind == compactionEntry && c.version == 1:
		first, err := strconv.Atoi(store.Member(record, index).String())
		if err != nil || first < 0 || first >= len(c.records) {
			break
		}
		moved := int(c.records[first]) + c.Growth(c.records[first])
		return store.With(record, index, strconv.AppendInt(nil, int64(moved), 10))
	}
	return record
}
