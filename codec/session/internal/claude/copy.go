package claude

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// A copier turns edits of messages into changes to lines. One line may hold several messages, and one reply may span
// several lines.
type copier struct {
	*transcript
	store.Rewrite
	drafts map[int32]*draft
	// anchor is the latest line of the active branch that has been handled. New lines are added after it.
	anchor int32
	// calls has the new id of each call that a rule has renamed, by its old one. Both are JSON.
	calls map[string]chain.Value
}

// A draft is a line whose content is being changed. For each stored block, slots has the blocks that replace it.
type draft struct {
	record rawjson.Object
	stored []rawjson.Object
	slots  [][]rawjson.Object
}

func (t *transcript) Copy(w io.Writer, how store.Copying) error {
	c := &copier{transcript: t, drafts: make(map[int32]*draft), calls: make(map[string]chain.Value)}
	c.Rewrite = store.Rewrite{
		Index: t.Index, Parent: "parentUuid", NewID: uuid.NewString,
		Ends: []string{
			"leafUuid", "logicalParentUuid", "sourceToolAssistantUUID",
			segmentPath + "tailUuid", segmentPath + "anchorUuid", listsPath + "anchorUuid",
		},
		Starts: []string{segmentPath + "headUuid"}, Lists: preservedLists,
	}
	for _, entry := range t.failures() {
		c.Drop(entry)
	}
	c.apply(how.Edits)
	preserves, remains := false, false
	for entry, marks := range c.marks {
		if marks&kept != 0 {
			preserves, remains = true, remains || c.IDs(int32(entry)) != nil
		}
	}
	if preserves && !remains {
		record := c.Record(t.boundary).With(strings.TrimSuffix(segmentPath, "."), nil)
		c.Replace(t.boundary, record.With(strings.TrimSuffix(listsPath, "."), nil))
	}
	err := c.Write(w, func(record rawjson.Object, _ int64) rawjson.Object { return c.handOver(record, how) })
	const titleRecord = `{"type":"custom-title","customTitle":%s,"sessionId":%s}` + "\n"
	_, titleErr := w.Write(rawjson.Fill(titleRecord, chain.Quote(how.Title), chain.Quote(how.To)))
	return cmp.Or(err, titleErr)
}

// callReference matches a member by which bookkeeping refers to a call, as to say that its result is sent shortened.
const callReference = lazyregexp.Regexp(`(?i)("\w*toolUseID":)("[^"]*")`)

// handOver makes a record the copy's own.
func (c *copier) handOver(record rawjson.Object, how store.Copying) rawjson.Object {
	record = record.Update("sessionId", chain.Quote(how.To))
	switch kind := record.Text("type"); {
	case kind == "assistant" && how.NoUsage:
		return record.Update("message.usage", chain.Value(noUsage))
	case kind == "assistant", strings.HasPrefix(kind, "api-request"): // signed, or known by its hash
		return record
	case kind == "agent-name": // the picker shows it in place of the title
		return record.WithText("agentName", how.Title)
	case kind != "user" && len(c.calls) > 0:
		record = rawjson.Split(callReference.Compiled().ReplaceAllFunc(record.JSON, func(member []byte) []byte {
			name, id, _ := bytes.Cut(member, []byte(":"))
			if renamed := c.calls[string(id)]; renamed != nil {
				return slices.Concat(name, []byte(":"), renamed)
			}
			return member
		}))
	}
	return how.Moved(record)
}

const noUsage = `{"input_tokens":0,"output_tokens":0}`

// endAt drops what would outlive a rewind of the messages from seq on: their attachments, which Claude Code would
// still send, and abandoned branches, one of which would become the newest.
func (c *copier) endAt(seq int) {
	last := none
	for _, it := range c.items[:seq] {
		last = max(last, slices.Max(c.linesOf(it)))
	}
	for i := last + 1; i < c.Entries.Len(); i++ {
		line := c.Seek(i)
		isLate := line.Get("message") != nil || line.Get("attachment") != nil && i > c.items[seq].entry
		if isLate && !line.Is("isSidechain", "true") && i != c.thinkingStripped && i != c.mediaRemoved {
			c.Drop(i)
		}
	}
}

func (c *copier) apply(edits iter.Seq[store.Edit]) {
	last := make([]int32, c.Entries.Len()) // the last message that is in each line
	for seq, it := range c.items {
		last[it.entry] = int32(seq)
	}
	var opening []store.Message
	end := 0 // the messages from here on are dropped
	for e := range edits {
		if e.Seq < 0 {
			opening = e.After
			continue
		}
		it, m := c.items[e.Seq], e.Message
		if isReply := c.Entries.At(it.entry).Kind == reply; m != nil && isReply != (m.Role == chain.Assistant) {
			e.After, e.Dropped = append([]store.Message{*m}, e.After...), true
		}
		if !e.Dropped || e.After != nil {
			end = e.Seq + 1
		}
		if e.Dropped {
			c.edit(it, new(store.Message))
		} else if m != nil {
			c.edit(it, m)
		}
		for _, entry := range c.linesOf(it) {
			// New lines can only be added after an existing one. So add the opening messages after the first line, and
			// mark that line as off the branch, which makes finish move it behind them.
			if opening != nil {
				c.anchor, c.marks[entry] = entry, c.marks[entry]&^onPath
				c.draftOf(entry)
				c.add(opening)
				opening = nil
			}
			if c.isOnPath(entry) {
				c.anchor = entry
			}
			if int(last[entry]) <= e.Seq {
				c.finish(entry)
			}
		}
		c.add(e.After)
	}
	if end < len(c.items) {
		c.endAt(end)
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
		record := c.Record(entry)
		d := &draft{record: record, stored: blocksOf(record.Get(contentPath))}
		for _, block := range d.stored {
			d.slots = append(d.slots, []rawjson.Object{block})
		}
		c.drafts[entry] = d
	}
	return c.drafts[entry]
}

func blocksOf(content chain.Value) []rawjson.Object {
	if content.IsString() {
		return []rawjson.Object{rawjson.Literal(store.Text, content)}
	}
	return rawjson.Split(content).List("")
}

// edit replaces the blocks of a stored message by those of m. An empty m removes the message.
func (c *copier) edit(it item, m *store.Message) {
	if it.block != wholeLine {
		d := c.draftOf(it.entry)
		if int(it.block) < len(d.stored) {
			d.slots[it.block] = editedResult(d.stored[it.block], m)
			if id := d.stored[it.block].Get("tool_use_id"); m.Role == chain.Result && !id.Is(m.CallID) {
				c.calls[string(id)] = chain.Quote(m.CallID)
			}
		}
		return
	}
	var stored []rawjson.Object
	var places []*[]rawjson.Object
	for _, entry := range c.linesOf(it) {
		d := c.draftOf(entry)
		for i, block := range d.stored {
			if !isResult(block) {
				stored, places = append(stored, block), append(places, &d.slots[i])
			}
		}
	}
	if d := c.draftOf(it.entry); places == nil {
		d.slots = append(d.slots, nil)
		places = append(places, &d.slots[len(d.slots)-1])
	}
	for i, slot := range m.Slots(stored, encode) {
		*places[i] = slot
	}
}

// editedResult returns what replaces a tool_result block: the edited result, or m's bare blocks if a rule has turned
// the result into a user message.
func editedResult(result rawjson.Object, m *store.Message) []rawjson.Object {
	var stored []rawjson.Object
	if content := result.Get("content"); !content.Empty() {
		stored = blocksOf(content)
	}
	blocks := m.Encode(stored, encode)
	if m.Role != chain.Result {
		return blocks
	}
	if !rawjson.Same(blocks, stored) {
		result = result.With("content", rawjson.Array(blocks))
	}
	return []rawjson.Object{result.With("tool_use_id", chain.Quote(m.CallID))}
}

// encode is the [store.Encoder] for Anthropic's format.
func encode(b store.Block, old rawjson.Object) rawjson.Object {
	attachment := `{"type":%s,"source":{"type":"base64","media_type":%s,"data":%s}}`
	if b.Name == nil {
		attachment = `{"type":%s,"source":{"type":"url","media_type":%s,"url":%s}}`
	}
	switch {
	case b.Kind == chain.Text:
		return rawjson.Literal(store.Text, b.Text)
	case b.Kind == chain.Image:
		return rawjson.Literal(attachment, chain.Quote("image"), b.Name, b.Text)
	case b.Kind == chain.File:
		return rawjson.Literal(attachment, chain.Quote("document"), b.Name, b.Text)
	case b.Kind == chain.Call:
		return old.WithText("type", "tool_use").With("id", b.ID).With("name", b.Name).With("input", b.Arguments)
	case b.Kind == chain.Thinking && b.Text != nil && b.Signature != nil:
		return rawjson.Literal(`{"type":"thinking","thinking":%s,"signature":%s}`, b.Text, b.Signature)
	}
	return rawjson.Object{}
}

// finish stores a line's draft, and drops the line if it is now empty. An edited line on a side branch moves onto the
// active branch, because Claude Code finds lines on side branches only by the ids of their results.
func (c *copier) finish(entry int32) {
	d, isOnPath := c.drafts[entry], c.isOnPath(entry)
	delete(c.drafts, entry)
	if d == nil {
		return
	}
	content, record := slices.Concat(d.slots...), d.record
	if !rawjson.Same(content, d.stored) {
		record = record.With(contentPath, rawjson.Array(content))
	} else if isOnPath || c.anchor != entry {
		return
	}
	if !slices.ContainsFunc(content, func(block rawjson.Object) bool { return block.Get("tool_use_id") != nil }) {
		record = record.With("toolUseResult", nil).With("sourceToolAssistantUUID", nil)
	}
	if c.Replace(entry, record); len(content) == 0 || !isOnPath {
		c.Drop(entry)
	}
	if len(content) > 0 && !isOnPath {
		c.Append(cmp.Or(c.anchor, entry), record)
	}
}

// add appends new messages after the anchor.
func (c *copier) add(messages []store.Message) {
	for _, m := range messages {
		anchor := cmp.Or(c.anchor, c.items[0].entry)
		record, like := c.newLine(m), c.Record(anchor)
		for _, name := range inherited {
			if v := like.Get(name); v != nil {
				record = record.With(name, v)
			}
		}
		c.Append(anchor, record)
	}
}

// inherited lists the members that a new line copies from the anchor.
var inherited = strings.Fields("isSidechain timestamp userType entrypoint cwd sessionId version gitBranch")

func (c *copier) newLine(m store.Message) rawjson.Object {
	const line = `{"parentUuid":null,"isSidechain":false,`
	content := rawjson.Array(m.Encode(nil, encode))
	switch m.Role {
	case chain.Assistant:
		return rawjson.Literal(line+`"type":"assistant","message":{"id":%s,"type":"message","role":"assistant",`+
			`"model":%s,"content":%s,"stop_reason":"end_turn","usage":`+noUsage+`}}`,
			chain.Quote("msg_"+c.NewID()), chain.Quote(c.LastModel().ID), content)
	case chain.Result:
		content = rawjson.Fill(`[{"type":"tool_result","tool_use_id":%s,"content":%s,"is_error":%s}]`,
			chain.Quote(m.CallID), content, strconv.AppendBool(nil, m.Failed))
	}
	return rawjson.Literal(line+`"type":"user","message":{"role":"user","content":%s}}`, content)
}
