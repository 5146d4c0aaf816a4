package opencode

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A plan translates edits of the history into changes to opencode's parts.
type plan struct {
	*export
	// parts has the replacements for each changed part. An empty list removes the part.
	parts map[place][]rawjson.Object
	// following has the new messages to insert after the step or the message that contains a part.
	following map[place][]*message
	// sent has the parts that are in the history, as opposed to bookkeeping.
	sent map[place]bool

	// end is the last part of the turn that is being edited.
	end place
	// open has that turn's calls that have no result yet, by id.
	open map[string][]*rawjson.Object
}

// beforeAll is the place that the messages follow which are inserted before the first.
var beforeAll = place{-1, -1}

func (x *export) planEdits(edits []store.Edit) *plan {
	p := &plan{
		export: x, parts: make(map[place][]rawjson.Object), following: make(map[place][]*message),
		sent: make(map[place]bool), end: beforeAll, open: make(map[string][]*rawjson.Object),
	}
	for _, t := range x.turns {
		for _, b := range t.blocks {
			p.sent[b.place] = true
		}
	}
	p.addAll(edits[0].After)
	edits = edits[1:]
	p.closeCalls()
	for start := 0; start < len(x.turns); {
		// A call's part holds its result, so a turn is edited together with the results after it.
		end, changed := start, false
		for ; end == start || end < len(x.turns) && x.turns[end].role == chain.Result; end++ {
			changed = changed || edits[end].Changes()
		}
		for seq := start; changed && seq < end; seq++ {
			p.apply(edits[seq], x.turns[seq])
			p.addAll(edits[seq].After)
		}
		p.closeCalls()
		start = end
	}
	return p
}

func (p *plan) apply(e store.Edit, t turn) {
	m := p.unchanged(t)
	if e.Message != nil {
		m = *e.Message
	}
	if t.role == chain.Result {
		if !e.Dropped {
			p.add(m, t)
		}
		return
	}
	p.end = t.last
	for _, b := range t.blocks {
		for i := range b.more + 1 {
			p.parts[place{b.message, b.part + i}] = nil
		}
	}
	switch {
	case e.Dropped:
	case m.Role != t.role:
		p.add(m, t)
	default:
		p.place(m, t)
	}
}

// unchanged returns a turn as a [store.Message] in which no block has changed.
func (p *plan) unchanged(t turn) store.Message {
	m := store.Message{Role: t.role}
	for i := range t.blocks {
		m.Blocks = append(m.Blocks, store.Block{From: i, Same: true})
	}
	if t.role == chain.Result {
		part := p.partAt(t.first)
		m.CallID, m.Tool = p.callID(part).String(), part.Text("tool")
		_, m.Failed = outcome(part.In("state"))
	}
	return m
}

// place puts each block of the edited message m where the opencode part that it came from stood.
// A block that is new, or out of its original order, goes right after the block before it in m.
func (p *plan) place(m store.Message, t turn) {
	at, latest := t.first, 0
	for _, b := range m.Blocks {
		if b.From > latest {
			at, latest = t.blocks[b.From].place, b.From
		}
		p.parts[at] = append(p.parts[at], p.partsFor(b, t, m.Role)...)
	}
	for _, b := range t.blocks {
		p.noteCalls(p.parts[b.place])
	}
}

// noteCalls adds the calls among the parts to p.open, where their results will find them.
func (p *plan) noteCalls(parts []rawjson.Object) {
	for i, part := range parts {
		if is(part, "tool") && !isHosted(part) {
			id := p.callID(part).String()
			p.open[id] = append(p.open[id], &parts[i])
		}
	}
}

// closeCalls marks the calls that got no result as pending. opencode sends an error result for such calls.
func (p *plan) closeCalls() {
	for _, calls := range p.open {
		for _, call := range calls {
			*call = call.With("state", rawjson.Fill(`{"status":"pending","raw":"","input":%s}`, call.Get("state.input")))
		}
	}
	clear(p.open)
}

// partsFor returns the parts to store for block b. The block is in a message that has the given role and replaces t.
func (p *plan) partsFor(b store.Block, t turn, role chain.Role) []rawjson.Object {
	var old block
	var part rawjson.Object
	if b.From >= 0 && b.From < len(t.blocks) {
		old = t.blocks[b.From]
		part = p.partAt(old.place)
		if t.role == chain.Result {
			part = old.attachment
		}
	}
	switch {
	case b.Same && is(part, "file") && role != chain.Assistant:
		return []rawjson.Object{part}
	case b.Same && old.JSON != nil && role == t.role && role != chain.Result:
		return p.active[old.message].parts[old.part : old.part+old.more+1]
	case b.Same && is(old.Object, "text"):
		return []rawjson.Object{textPart(old.Get("text"))}
	}
	return []rawjson.Object{changedPart(part, old, b, role)}
}

func textPart(text chain.Value) rawjson.Object { return rawjson.Literal(store.Text, text) }

// changedPart converts an edited block. If the block has kept its kind, the stored part keeps its other members. Rules
// only remove a signature or replace it by the dummy, which opencode adds itself, so both remove the metadata.
func changedPart(part rawjson.Object, old block, b store.Block, role chain.Role) rawjson.Object {
	signed := old.Get("thinkingSignature|textSignature|thoughtSignature") != nil
	if signed && (b.Signature.Empty() || b.Signature.Is(store.DummySignature)) {
		part = part.With("metadata", nil)
	}
	switch {
	case b.Kind == chain.Call && role == chain.Assistant:
		call := store.CallBlock(b.ID, b.Name, b.Arguments, nil)
		part = part.WithText("type", "tool").With("callID", b.ID)
		return part.With("tool", call.Get("name")).With("state.input", call.Get("arguments"))
	case b.IsInline() && role != chain.Assistant:
		return part.WithText("type", "file").WithText("mime", b.Name.String()).With("url", b.DataURL())
	case b.Kind == chain.Thinking && is(part, "reasoning"), b.Kind == chain.Text && is(part, "text"):
		return part.With("text", b.AsText())
	}
	return textPart(b.AsText())
}

func (p *plan) addAll(messages []store.Message) {
	for _, m := range messages {
		p.add(m, turn{})
	}
}

// add stores m as a new message. If m replaces a turn, t is that turn. A result goes into the part of its call instead,
// and becomes a user message only if there is no such call.
func (p *plan) add(m store.Message, t turn) {
	var parts []rawjson.Object
	for _, b := range m.Blocks {
		parts = append(parts, p.partsFor(b, t, m.Role)...)
	}
	if m.Role == chain.Result {
		id := p.callID(rawjson.Object{}.WithText("callID", m.CallID)).String()
		if waiting := p.open[id]; len(waiting) > 0 {
			p.open[id] = waiting[1:]
			p.answer(waiting[0], m, t, parts)
			return
		}
	}
	if len(parts) == 0 {
		return
	}
	added := &message{outline: outline{byUser: m.Role != chain.Assistant}, parts: parts}
	p.noteCalls(added.parts)
	p.following[p.end] = append(p.following[p.end], added)
}

// answer puts a result, given as text and file parts, into the state of its call.
func (p *plan) answer(call *rawjson.Object, m store.Message, t turn, parts []rawjson.Object) {
	state := call.In("state")
	if t.role == chain.Result {
		old, stored := p.unchanged(t), p.partAt(t.first).In("state")
		state = stored.With("input", state.Get("input"))
		same := func(a, b store.Block) bool { return a.From == b.From && b.Same }
		if m.Failed == old.Failed && slices.EqualFunc(old.Blocks, m.Blocks, same) {
			*call = call.With("state", state.JSON)
			return
		}
	}
	var texts []string
	var files []rawjson.Object
	for _, part := range parts {
		if is(part, "file") {
			files = append(files, part)
		} else {
			texts = append(texts, part.Text("text"))
		}
	}
	*call = call.With("state", finished(state, strings.Join(texts, "\n"), files, m.Failed).JSON)
}

// finished returns the state of a call with a new result. A failed result with files is stored as completed, because
// opencode's error state cannot hold files.
func finished(old rawjson.Object, output string, files []rawjson.Object, failed bool) rawjson.Object {
	times := rawjson.Literal(`{"start":0,"end":0}`)
	if old.Get("time.end") != nil {
		times = old.In("time").With("compacted", nil)
	}
	state := rawjson.Object{}.With("input", old.Get("input")).With("time", times.JSON)
	if failed && len(files) == 0 {
		return state.WithText("status", "error").WithText("error", output)
	}
	if old.Is("status", "completed") {
		state = old.With("time", times.JSON)
	} else {
		state = state.WithText("status", "completed").WithText("title", "").With("metadata", chain.Value("{}"))
	}
	return state.WithList("attachments", files).WithText("output", output)
}
