package codex

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func (r *rollout) Message(seq int) (store.Loaded, error) {
	items, b := r.itemsOf(seq), &r.Builder
	first := r.Entries.At(items[0])
	switch item := r.payload(items[0]); first.Kind {
	case model:
		b.StartReply(r.modelAt(first.Link))
		for i := 0; i < len(items) && !b.Full(r.Index); i++ {
			r.addReplyItem(r.payload(items[i]))
		}
	case compaction:
		b.Start(`{"role":"compactionSummary","summary":%s}`, r.summary)
	case output:
		b.StartResult(item.Get("call_id"), nil)
		r.addContent(item.In(contentPath(item)))
	case notice:
		b.Start(`{"role":"custom","customType":%s,"display":false}`, item.Get("role"))
		r.addContent(item.In("content"))
	default:
		b.Start(`{"role":"user"}`)
		// A compaction that Codex made itself has its summary both as its message and among its items.
		isPart := first.Parent != store.None
		b.Facts.Summary = isPart && !r.summary.Empty() && bytes.Equal(r.summary, item.First("content").Get("text"))
		b.Facts.Synthetic = b.Facts.Summary
		r.addContent(item.In("content"))
	}
	if first.Parent != store.None {
		return b.Finish(r.Index, first.Parent, r.timestamp)
	}
	return b.Finish(r.Index, items[0], store.Timestamp(r.Seek(items[len(items)-1]).Get("timestamp")))
}

// contentPath returns where a message or a result has its content.
func contentPath(item rawjson.Object) string {
	switch output := item.In("output"); {
	case output.Get("content") != nil:
		return "output.content"
	case output.JSON != nil:
		return "output"
	case item.Get("role") != nil:
		return "content"
	}
	return "tools"
}

// addContent adds a block for each part in a list. Any other content is added as one text.
func (r *rollout) addContent(content rawjson.Object) {
	b := &r.Builder
	if !content.JSON.IsArray() {
		b.Text(content.JSON)
		return
	}
	for part := range content.Items("") {
		mediaType, data, isInline := splitDataURL(part.Get("image_url|file_data"))
		switch text, kind := part.Get("text|refusal"), part.Text("type"); {
		case text.IsString():
			b.Text(text)
		case kind == "input_file" && isInline:
			b.Inline("document", mediaType, data)
		case kind == "input_file" && bytes.HasPrefix(data, []byte(`"JVBERi0`)): // "%PDF-" in base64
			b.Inline("document", chain.Quote("application/pdf"), data)
		case kind == "input_file" && part.Get("file_url").IsString():
			b.Link("document", part.Get("file_url"))
		case isInline:
			b.Inline("image", mediaType, data)
		case kind == "input_image":
			b.Link("linkedImage", part.Get("image_url"))
		case r.Verbatim && kind != "", strings.HasPrefix(kind, "input_"), strings.HasPrefix(kind, "encrypted"):
			b.Block(part)
		default:
			b.Text(part.JSON)
		}
	}
}

// splitDataURL returns the media type and the data of a data URL. For any other value, data is v and ok is false.
func splitDataURL(v chain.Value) (mediaType, data chain.Value, ok bool) {
	url, ok := bytes.CutPrefix(v.Bytes(), []byte("data:"))
	if !ok {
		return nil, v, false
	}
	header, encoded, _ := strings.Cut(string(url), ",")
	return chain.Quote(strings.TrimSuffix(header, ";base64")), chain.Quote(encoded), true
}

// addReplyItem adds the blocks for one item of a reply. Encrypted reasoning and summaries must go back to OpenAI
// unchanged, so the block holds the whole item as a string, as in pi's sessions.
func (r *rollout) addReplyItem(item rawjson.Object) {
	switch b, kind := &r.Builder, item.Get("type").Bytes(); {
	case string(kind) == "reasoning":
		b.Add(store.Thinking, chain.Quote(strings.Join(store.Texts(item, "summary"), "\n\n")), rawjson.AsString(item.JSON))
	case isSealed(kind):
		b.Add(store.Sealed, rawjson.AsString(item.JSON))
	case item.Get("call_id").IsString() && !item.Is("execution", "server"):
		r.addCall(item)
	case item.Get("phase").IsString() && item.Get("content").IsArray():
		signature := chain.Quote(`{"v":1,"phase":` + string(item.Get("phase")) + "}")
		for part := range item.Items("content") {
			b.Add(store.Text, rawjson.AsString(part.Get("text|refusal")), signature)
		}
	case item.Get("role") != nil:
		r.addContent(item.In("content"))
	default:
		b.Add(store.Hosted, item.JSON)
	}
}

// addCall converts any call that Codex answers itself, such as a shell call or a custom tool call, to a function call.
// Input that is not a JSON object of arguments is wrapped as {"input":...}.
func (r *rollout) addCall(item rawjson.Object) {
	id, name := item.Get("call_id"), item.Get("name")
	if name.Empty() {
		name = chain.Quote(strings.TrimSuffix(item.Text("type"), "_call"))
	}
	given := item.Get("arguments|action|operation|input")
	var arguments bytes.Buffer // the message is written on one line, so they must have no line breaks
	switch text := chain.Value(bytes.TrimSpace(given.Bytes())); {
	case len(text) == 0:
		arguments.WriteString("{}")
	case !text.IsObject() || item.Get("input") != nil || json.Compact(&arguments, text) != nil:
		arguments.Write(rawjson.Fill(`{"input":%s}`, given))
	}
	r.Builder.NoteCall(id, name)
	r.Builder.Add(store.Call, id, rawjson.AsString(name), arguments.Bytes())
}
