package pi

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A copier turns edits of messages into changes to records.
type copier struct {
	*tree
	store.Rewrite
}

func (t *tree) Copy(w io.Writer, id string, edits []store.Edit, _ bool) error {
	c := &copier{tree: t, Rewrite: store.Rewrite{Index: t.Index}}
	if t.version > 1 {
		c.Parent, c.Ends, c.Starts = "parentId", []string{"appendParentId"}, []string{"firstKeptEntryId"}
		c.NewID = func() string { return store.UUIDv4()[:8] }
	}
	for _, e := range edits {
		c.apply(e)
	}
	for _, entry := range t.failures() {
		if t.Seek(entry).Field("message.content").Empty() {
			c.Drop(entry)
		} else {
			c.Replace(entry, rawjson.With(c.Record(entry), "message.errorMessage", nil))
		}
	}
	return c.Write(w, func(record chain.Value, offset int64) chain.Value { return c.finish(record, offset, id) })
}

func (c *copier) apply(e store.Edit) {
	entry := c.context[max(e.Seq, 0)]
	// Messages that open the history go after the parent of its first entry, or after that entry if it has no parent.
	if e.Seq < 0 {
		entry = cmp.Or(c.Entries.At(entry).Parent, entry)
	}
	switch kind := c.Entries.At(entry).Kind; {
	// A compaction is stored after the messages that it keeps, but its summary comes before them in the history. So
	// what follows the summary must be stored before the first kept message.
	case kind == compactionEntry && e.After != nil && c.compacted > 1:
		entry = cmp.Or(c.Entries.At(c.context[1]).Parent, entry)
	case kind == compactionEntry: // a summary is never dropped or edited
	case e.Dropped:
		c.Drop(entry)
	case e.Message != nil:
		c.edit(entry, e.Message)
	}
	for _, m := range e.After {
		stamp := rawjson.Member(c.Record(entry), "timestamp")
		message := c.message(&m, encodeBlocks(m.Blocks, nil), stamp)
		c.Append(entry, rawjson.Fill(`{"type":"message","timestamp":%s,"message":%s}`, stamp, message))
	}
}

func (c *copier) edit(entry int32, m *store.Message) {
	record, path := c.Record(entry), "message.content"
	if c.Entries.At(entry).Kind == customMessageEntry {
		path = "content"
	}
	content, edit := rawjson.Member(record, path), c.edits[entry]
	if edit != none { // a context_edit record has replaced the content
		content = bytes.Clone(c.replacement(edit))
	}
	stored := rawjson.Values(content)
	blocks := encodeBlocks(m.InStoredOrder(len(stored)), stored)
	wasUser := rawjson.Member(record, "message.role").Is("user")
	switch {
	case m.Role == chain.User && !wasUser && path != "content":
		record = rawjson.With(record, "message", c.message(m, blocks, rawjson.Member(record, "timestamp")))
	case m.Role == chain.Result:
		for _, name := range ResultIDs {
			record = rawjson.Update(record, "message."+name, chain.Quote(m.CallID))
		}
	}
	if !slices.EqualFunc(blocks, stored, slices.Equal) {
		content = rawjson.Join(blocks)
		record = rawjson.With(record, path, content)
		if edit != none {
			c.Replace(edit, rawjson.With(c.Record(edit), "replacement", rawjson.Fill(`{"content":%s}`, content)))
		}
	}
	c.Replace(entry, record)
}

// message returns a new message in pi's format.
func (c *copier) message(m *store.Message, blocks []chain.Value, stamp chain.Value) chain.Value {
	content, at := rawjson.Join(blocks), store.Timestamp(stamp)
	switch m.Role {
	case chain.Result:
		const result = `{"role":"toolResult","toolCallId":%s,"toolName":%s,"content":%s,"isError":%s,"timestamp":%s}`
		failed := strconv.AppendBool(nil, m.Failed)
		return rawjson.Fill(result, chain.Quote(m.CallID), chain.Quote(m.Tool), content, failed, at)
	case chain.Assistant:
		const zeros = `"input":0,"output":0,"cacheRead":0,"cacheWrite":0`
		const reply = `{"role":"assistant","content":%s,"api":%s,"provider":%s,"model":%s,` +
			`"usage":{` + zeros + `,"totalTokens":0,"cost":{` + zeros + `,"total":0}},` +
			`"stopReason":"stop","timestamp":%s}`
		model := c.LastModel()
		return rawjson.Fill(reply, content, chain.Quote(model.API), chain.Quote(model.Provider), chain.Quote(model.ID), at)
	default:
		return rawjson.Fill(`{"role":"user","content":%s,"timestamp":%s}`, content, at)
	}
}

// encodeBlocks returns the JSON of each block. An unchanged block keeps its stored bytes.
func encodeBlocks(blocks []store.Block, stored []chain.Value) (encoded []chain.Value) {
	for _, b := range blocks {
		var old chain.Value
		if b.From >= 0 && b.From < len(stored) {
			old = stored[b.From]
		}
		if b.Same && old != nil {
			encoded = append(encoded, old)
			continue
		}
		block, signature := old, "thoughtSignature"
		switch {
		case b.Kind == chain.Text:
			block, signature = rawjson.Fill(store.TextTemplate, b.Text), "textSignature"
		case b.Kind == chain.Image:
			block = rawjson.Fill(`{"type":"image","data":%s,"mimeType":%s}`, b.Text, b.Name)
		case b.Kind == chain.Call:
			block = rawjson.Fill(store.CallTemplate, b.ID, b.Name, b.Arguments)
		case b.Kind == chain.Thinking && b.Text != nil:
			block, signature = rawjson.Fill(`{"type":"thinking","thinking":%s}`, b.Text), "thinkingSignature"
		}
		if block != nil && b.Signature != nil {
			block = rawjson.With(block, signature, b.Signature)
		}
		if block != nil {
			encoded = append(encoded, block)
		}
	}
	return encoded
}

// finish gives the header the new id, drops messages without a role, and updates the two references that
// [store.Rewrite] does not handle: a leaf record's targetId, and firstKeptEntryIndex in version 1.
func (c *copier) finish(record chain.Value, offset int64, id string) chain.Value {
	const index = "firstKeptEntryIndex"
	kind := kindNamed(rawjson.Member(record, "type").Bytes())
	target := c.Entries.Find(store.Hash(rawjson.Member(record, "targetId")))
	switch {
	case offset == c.Header.Place().Offset:
		return rawjson.With(record, "id", chain.Quote(id))
	case kind == messageEntry && rawjson.Member(record, "message.role").Blank():
		return nil
	case kind == leafEntry && target != none:
		return rawjson.With(record, "targetId", c.LastID(target))
	case kind == compactionEntry && c.version == 1:
		first, err := strconv.Atoi(rawjson.Member(record, index).String())
		if err != nil || first < 0 || first >= len(c.records) {
			break
		}
		moved := int(c.records[first]) + c.Growth(c.records[first])
		return rawjson.With(record, index, rawjson.Int(moved))
	}
	return record
}
