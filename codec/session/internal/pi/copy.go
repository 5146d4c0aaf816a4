package pi

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A copier turns edits of messages into changes to records.
type copier struct {
	*tree
	store.Rewrite
}

func (t *tree) Copy(w io.Writer, how store.Copying) error {
	c := &copier{tree: t, Rewrite: store.Rewrite{Index: t.Index}}
	if t.version > 1 {
		c.Parent, c.Ends, c.Starts = "parentId", []string{"appendParentId"}, []string{"firstKeptEntryId"}
		c.NewID = func() string { return uuid.NewString()[:8] }
	}
	for e := range how.Edits {
		c.apply(e)
	}
	for _, entry := range t.failures() {
		if t.Seek(entry).Get("message.content").Empty() {
			c.Drop(entry)
		} else {
			c.Replace(entry, c.Record(entry).With("message.errorMessage", nil))
		}
	}
	// pi goes on from the last record, so this one also keeps a rewind from reviving an abandoned branch.
	if now := chain.Quote(time.Now().UTC().Format(time.RFC3339)); t.leaf != none {
		c.Append(t.leaf, rawjson.Literal(`{"type":"session_info","timestamp":%s,"name":%s}`, now, chain.Quote(how.Title)))
	}
	var written []int64 // in version 1, the offset of each record of the copy
	return c.Write(w, func(record rawjson.Object, offset int64) rawjson.Object {
		if t.version == 1 {
			if kept := record.Int(keptIndex); kept > 0 && kept < int64(t.Entries.Len()) {
				index, _ := slices.BinarySearch(written, t.Entries.At(int32(kept)).Place().Offset)
				record = record.With(keptIndex, rawjson.Int(index))
			}
			written = append(written, offset)
		}
		if offset == t.Header.Place().Offset {
			return record.WithText("id", how.To)
		}
		if how.NoUsage && record.Get("message.usage") != nil {
			usage := rawjson.Literal(noUsage).With("cost", record.Get("message.usage.cost"))
			return record.With("message.usage", usage.JSON)
		}
		// The targetId of a label or an edit must not move to another entry, so it is not among the Ends.
		if target := t.Entries.Find(store.Hash(record.Get("targetId"))); record.Is("type", "leaf") && target != none {
			return record.With("targetId", c.LastID(target))
		}
		return record
	})
}

const (
	zeros   = `"input":0,"output":0,"cacheRead":0,"cacheWrite":0`
	noUsage = `{` + zeros + `,"totalTokens":0,"cost":{` + zeros + `,"total":0}}`
)

func (c *copier) apply(e store.Edit) {
	if !e.Changes() || len(c.context) == 0 {
		return
	}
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
		stamp := c.Record(entry).Get("timestamp")
		message := c.message(&m, m.Encode(nil, encode), stamp)
		c.Append(entry, rawjson.Literal(`{"type":"message","timestamp":%s,"message":%s}`, stamp, message))
	}
}

func (c *copier) edit(entry int32, m *store.Message) {
	record, path := c.Record(entry), "message.content"
	if c.Entries.At(entry).Kind == customMessageEntry {
		path = "content"
	}
	content, edit := record.Get(path), c.edits[entry]
	if edit != none { // a context_edit record has replaced the content
		content = bytes.Clone(c.replacement(edit))
	}
	stored := rawjson.Split(content).List("")
	blocks := m.Encode(stored, encode)
	wasUser := record.Is("message.role", "user")
	switch {
	case m.Role == chain.User && !wasUser && path != "content":
		record = record.With("message", c.message(m, blocks, record.Get("timestamp")))
	case m.Role == chain.Result:
		record = record.Update("message."+ResultID, chain.Quote(m.CallID))
	}
	if !rawjson.Same(blocks, stored) {
		content = rawjson.Array(blocks)
		record = record.With(path, content)
		if edit != none {
			c.Replace(edit, c.Record(edit).With("replacement", rawjson.Fill(`{"content":%s}`, content)))
		}
	}
	c.Replace(entry, record)
}

// message returns a new message in pi's format.
func (c *copier) message(m *store.Message, blocks []rawjson.Object, stamp chain.Value) chain.Value {
	content, at := rawjson.Array(blocks), store.Timestamp(stamp)
	switch m.Role {
	case chain.Result:
		const result = `{"role":"toolResult","toolCallId":%s,"toolName":%s,"content":%s,"isError":%s,"timestamp":%s}`
		failed := strconv.AppendBool(nil, m.Failed)
		return rawjson.Fill(result, chain.Quote(m.CallID), chain.Quote(m.Tool), content, failed, at)
	case chain.Assistant:
		const reply = `{"role":"assistant","content":%s,"api":%s,"provider":%s,"model":%s,"usage":` + noUsage + "," +
			`"stopReason":"stop","timestamp":%s}`
		model := c.LastModel()
		return rawjson.Fill(reply, content, chain.Quote(model.API), chain.Quote(model.Provider), chain.Quote(model.ID), at)
	default:
		return rawjson.Fill(`{"role":"user","content":%s,"timestamp":%s}`, content, at)
	}
}

// encode is the [store.Encoder] for pi, whose blocks are those of the common form.
func encode(b store.Block, old rawjson.Object) rawjson.Object {
	switch {
	case b.Kind == chain.Text:
		return rawjson.Literal(store.Text, b.Text, b.Signature)
	case b.Kind == chain.Image:
		return rawjson.Literal(`{"type":"image","data":%s,"mimeType":%s}`, b.Text, b.Name)
	case b.Kind == chain.Call:
		return rawjson.Literal(store.Call, b.ID, b.Name, b.Arguments, b.Signature)
	case b.Kind == chain.Thinking && b.Text != nil:
		return rawjson.Literal(store.Thinking, b.Text, b.Signature)
	case old.JSON != nil && b.Signature != nil:
		return old.With("thoughtSignature", b.Signature)
	}
	return old
}
