package opencode

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// sealedPath is where a compaction has its summary if the provider made and encrypted it.
const sealedPath = "native.messages"

func (x *export) describeV2(o outline, r *store.Record, kind string) outline {
	switch kind {
	case "compaction":
		o.compaction = r.Is("status", "completed")
		o.byUser, o.summary = o.compaction, !o.compaction
	case "user", "synthetic", "skill", "system", "shell":
		o.byUser = true
	case "idle": // it repeats the error that ended a turn
		o.summary = true
	case "assistant", "agent-switched", "model-switched", "location-switched":
	default:
		x.NoteUnknown(r, []byte(kind))
	}
	// A reply that failed half way is still sent.
	o.failed = r.Get("error").Exists() && !r.Is("error.type", "aborted") && r.Get("content").Empty()
	o.synthetic = o.byUser && kind != "user"
	return o
}

// addKept adds to a summary the text of the messages that its compaction keeps.
func (x *export) addKept(summary *message) {
	if first := x.find(summary.info.Text("metadata.keepID")); first >= 0 && first < x.compaction.prompt {
		for _, m := range x.loadAll(x.outlines[first:x.compaction.prompt]) {
			for _, part := range m.parts {
				if said := cmp.Or(part.Text("text"), part.Text("state.output")); said != "" && !is(part, "reasoning") {
					summary.parts = append(summary.parts, textPart(chain.Quote("["+m.info.Text("type")+"]: "+said)))
				}
			}
		}
	}
	x.summary = slices.Clone(summary.parts)
}

// An origin is the stored form of a part: an element of the message's list of that name, or else its text.
type origin struct {
	list    string
	element rawjson.Object
}

// partsOfV2 converts a message to parts, and says where each comes from.
func partsOfV2(m rawjson.Object) (parts []rawjson.Object, origins []origin) {
	add := func(part rawjson.Object, from origin) { parts, origins = append(parts, part), append(origins, from) }
	for _, skill := range m.List("skills") {
		add(textPart(skill.Get("text")), origin{"skills", skill})
	}
	if sealed := m.Get(sealedPath); sealed != nil {
		add(rawjson.Literal(store.Sealed, chain.Quote(string(rawjson.Compact(sealed)))), origin{})
	} else if command := m.Get("command"); command != nil {
		add(textPart(chain.Quote("$ "+command.String()+"\n"+m.Text("output.output"))), origin{})
	} else if said := strings.TrimSuffix(m.Text("text|summary")+"\n"+m.Text("metadata.recent"), "\n"); said != "" {
		add(textPart(chain.Quote(said)), origin{})
	}
	for _, file := range m.List("files") {
		part := filePart(file, chain.Quote("data:"+file.Text("mime")+";base64,"+file.Text("data")))
		if file.Is("mime", "text/plain") {
			decoded, _ := base64.StdEncoding.DecodeString(file.Text("data"))
			part = textPart(chain.Quote(string(decoded)))
		}
		add(part, origin{"files", file})
	}
	for _, element := range m.List("content") {
		if !is(element, "reasoning") || !m.Get("error").Exists() { // the reasoning of a failed reply is not sent
			add(replyPart(element), origin{"content", element})
		}
	}
	return parts, origins
}

func filePart(file rawjson.Object, url chain.Value) rawjson.Object {
	return rawjson.Literal(`{"type":"file","mime":%s,"url":%s,"name":%s}`, file.Get("mime"), url, file.Get("name"))
}

// replyPart converts an element of a reply's content. The part keeps the members that version 1 has no use for.
func replyPart(element rawjson.Object) rawjson.Object {
	if !is(element, "tool") {
		return element.With("metadata.native", element.Get("native|state"))
	}
	var texts []string
	var files []rawjson.Object
	for _, c := range element.List("state.content") {
		if is(c, "file") {
			files = append(files, filePart(c, c.Get("uri")))
		} else {
			texts = append(texts, c.Text("text"))
		}
	}
	state := element.In("state").With("content", nil).With("attachments", rawjson.Array(files))
	state = state.WithText("output", strings.Join(texts, "\n")).With("error", state.Get("error.message"))
	if !state.Get("input").IsObject() { // it was still streaming
		state = state.With("input", chain.Value("{}"))
	}
	part := element.With("state", state.JSON).With("callID", element.Get("id")).With("tool", element.Get("name"))
	part = part.With("metadata.native", element.Get("native|providerState"))
	return part.With("metadata.providerExecuted", element.Get("executed"))
}

// renewV2 returns the messages of a copy in the export format, with new ids.
func (x *export) renewV2(messages []*message, session string) (exported []rawjson.Object) {
	// The messages before a compaction stay hidden only as long as it stays.
	if at := slices.IndexFunc(messages, func(m *message) bool { return m.compaction }); at >= 0 && x.summary != nil &&
		rawjson.Same(messages[at].parts, x.summary) {
		messages[at].parts, _ = partsOfV2(messages[at].info)
		hidden := x.loadAll(x.outlines[:x.compaction.prompt])
		messages = slices.Concat(hidden, messages[at:at+1], messages[:at], messages[at+1:])
	}
	r, ids, created := renewer{session: session}, make(map[string]chain.Value), int64(0)
	for _, m := range messages {
		created = max(created, m.created())
		r.stamp = max(r.stamp, created<<counterBits)
		ids[m.id] = chain.Quote(r.next("msg"))
		stored := x.storedV2(m, rawjson.Int(created)).With("id", ids[m.id])
		if is(stored, "assistant") && stored.Get("time.completed") == nil { // an import would skip it
			stored = stored.With("time.completed", rawjson.Int(created))
		}
		exported = append(exported, stored.Update("metadata.keepID", ids[stored.Text("metadata.keepID")]))
	}
	return exported
}

// storedV2 converts a message back. Parts that have not changed keep their stored form.
func (x *export) storedV2(m *message, created chain.Value) rawjson.Object {
	before, origins := partsOfV2(m.info)
	if rawjson.Same(m.parts, before) {
		return m.info
	}
	var texts []string
	lists := make(map[string][]rawjson.Object)
	for _, part := range m.parts {
		i := slices.IndexFunc(before, func(old rawjson.Object) bool { return bytes.Equal(old.JSON, part.JSON) })
		switch {
		case i >= 0 && origins[i].list != "":
			lists[origins[i].list] = append(lists[origins[i].list], origins[i].element)
		case !m.byUser:
			lists["content"] = append(lists["content"], replyElement(part, created))
		case is(part, "file"):
			const file = `{"data":%s,"mime":%s,"source":{"type":"inline"},"name":%s}`
			lists["files"] = append(lists["files"], rawjson.Literal(file, inlineData(part), part.Get("mime"), part.Get("name")))
		default:
			texts = append(texts, part.Text("text"))
		}
	}
	stored := m.info
	if !m.byUser && !is(stored, "assistant") {
		const reply = `{"type":"assistant","time":{"created":%s},"agent":%s,` +
			`"model":{"id":%s,"providerID":%s},"finish":"stop"}`
		name := chain.Quote(cmp.Or(x.info.Text("agent"), "build"))
		stored = rawjson.Literal(reply, created, name, chain.Quote(x.model.id), chain.Quote(x.model.provider))
	} else if m.byUser && !is(stored, "user") {
		stored = rawjson.Literal(`{"type":"user","time":{"created":%s}}`, created)
	}
	if !m.byUser {
		return stored.With("content", rawjson.Array(lists["content"]))
	}
	stored = stored.WithText("text", strings.Join(texts, "\n")).With("files", rawjson.Array(lists["files"]))
	return stored.Update("skills", rawjson.Array(lists["skills"]))
}

// replyElement is the reverse of replyPart.
func replyElement(part rawjson.Object, created chain.Value) rawjson.Object {
	element := part.With("native", part.Get("metadata.native")).With("metadata", nil).With("providerState", nil)
	if !is(part, "tool") {
		return element.With("state", nil)
	}
	state := rawjson.Literal(`{"status":"completed","input":%s}`, part.Get("state.input"))
	if output, failed := outcome(part.In("state")); failed {
		state = state.WithText("status", "error").WithText("error.type", "tool.execution").With("error.message", output)
	} else {
		content := []rawjson.Object{textPart(output)}
		for _, file := range part.List("state.attachments") {
			content = append(content, file.With("uri", file.Get("url")).With("url", nil))
		}
		state = state.With("content", rawjson.Array(content)).With("metadata", part.Get("state.metadata"))
	}
	if element.Get("time") == nil {
		element = element.With("time.created", created)
	}
	element = element.With("id", part.Get("callID")).With("name", part.Get("tool"))
	return element.With("callID", nil).With("tool", nil).With("state", state.JSON)
}
