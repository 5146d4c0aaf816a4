package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
)

func (r *rollout) Message(seq int) (store.Loaded, error) {
	first := r.item(r.starts[seq])
	if first.side == model {
		r.buildReply(r.starts[seq], r.starts[seq+1])
	} else {
		r.buildInput(first)
	}
	r.Builder.Set("timestamp", store.Timestamp(r.Line.Field("timestamp")))
	return r.Builder.Finish(r.Index, r.Entries.At(first.entry))
}

func (r *rollout) buildInput(it item) {
	n := r.seekItem(it)
	switch doc, b := r.Line.Document, &r.Builder; it.side {
	case compaction:
		b.Start("compactionSummary")
		b.Set("summary", doc.Member(n, "message"))
	case output:
		b.StartResult(doc.Member(n, "call_id"), nil)
		r.addContent(cmp.Or(doc.Find(n, "output.content"), doc.Get(n, "output"), doc.Get(n, "tools")))
	case notice:
		b.Start("custom")
		b.Set("customType", doc.Member(n, "role"))
		b.Set("display", chain.Value("false"))
		r.addContent(doc.Get(n, "content"))
	default:
		b.Start("user")
		// A compaction that Codex made itself has its summary both as its message and among its items.
		summary := r.Line.Field("payload.message")
		b.Facts.Summary = !summary.Empty() && bytes.Equal(summary, doc.Member(doc.Next(doc.Get(n, "content"), 0), "text"))
		b.Facts.Synthetic = b.Facts.Summary
		r.addContent(doc.Get(n, "content"))
	}
}

// addContent adds a block for each part in a list. Any other content is added as one text.
func (r *rollout) addContent(content driver.Node) {
	doc, b := r.Line.Document, &r.Builder
	if doc.Kind(content) != '[' {
		b.Text(doc.Value(content))
		return
	}
	for part := range doc.Items(content) {
		mediaType, data, isInline := splitDataURL(doc.Member(part, "image_url|file_data"))
		switch text, kind := doc.Member(part, "text|refusal"), doc.Word(part, "type"); {
		case text.IsString():
			b.Text(text)
		case string(kind) == "input_file" && isInline:
			b.Inline("document", mediaType, data)
		case string(kind) == "input_file" && bytes.HasPrefix(data, []byte(`"JVBERi0`)): // "%PDF-" in base64
			b.Inline("document", chain.Quote("application/pdf"), data)
		case string(kind) == "input_file" && doc.Member(part, "file_url").IsString():
			b.LinkedDocument(doc.Member(part, "file_url"))
		case isInline:
			b.Inline("image", mediaType, data)
		case string(kind) == "input_image":
			b.LinkedImage(doc.Member(part, "image_url"))
		case r.Verbatim && len(kind) > 0, bytes.HasPrefix(kind, []byte("input_")), bytes.HasPrefix(kind, []byte("encrypted")):
			b.Block(doc.Value(part))
		default:
			b.Text(doc.Value(part))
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

func (r *rollout) buildReply(first, end int32) {
	r.Builder.StartReply(r.modelAt(r.item(first).settings))
	for i := first; i < end && !r.Builder.Full(r.Index); i++ {
		r.addReplyItem(r.seekItem(r.item(i)))
	}
}

// addReplyItem adds the blocks for one item of a reply. Encrypted reasoning and summaries must go back to OpenAI
// unchanged, so the block holds the whole item as a string, as in pi's sessions.
func (r *rollout) addReplyItem(n driver.Node) {
	doc, b := r.Line.Document, &r.Builder
	switch kind := string(doc.Word(n, "type")); {
	case kind == "reasoning":
		var summary []string
		for part := range doc.Items(doc.Get(n, "summary")) {
			summary = append(summary, doc.Member(part, "text").String())
		}
		b.Add(`{"type":"thinking","thinking":%s,"thinkingSignature":%s}`,
			chain.Quote(strings.Join(summary, "\n\n")), rawjson.AsString(doc.Value(n)))
	case strings.HasPrefix(kind, "compaction"):
		b.Add(`{"type":"sealedSummary","item":%s}`, rawjson.AsString(doc.Value(n)))
	case doc.Member(n, "call_id").IsString() && !doc.Member(n, "execution").Is("server"):
		r.addCall(n, kind)
	case doc.Member(n, "phase").IsString() && doc.Kind(doc.Get(n, "content")) == '[':
		signature := chain.Quote(`{"v":1,"phase":` + string(doc.Member(n, "phase")) + "}")
		for part := range doc.Items(doc.Get(n, "content")) {
			text := rawjson.AsString(doc.Member(part, "text|refusal"))
			b.Add(`{"type":"text","text":%s,"textSignature":%s}`, text, signature)
		}
	case doc.Get(n, "role") != 0:
		r.addContent(doc.Get(n, "content"))
	default:
		b.Add(`{"type":"hostedCall","item":%s}`, doc.Value(n))
	}
}

// addCall converts any call that Codex answers itself, such as a shell call or a custom tool call, to a function call.
// Input that is not a JSON object of arguments is wrapped as {"input":...}.
func (r *rollout) addCall(n driver.Node, kind string) {
	doc := r.Line.Document
	id, name := doc.Member(n, "call_id"), cmp.Or(doc.Member(n, "name").String(), strings.TrimSuffix(kind, "_call"))
	given := doc.Member(n, "arguments|action|operation|input")
	arguments := chain.Value(bytes.TrimSpace(given.Bytes()))
	switch {
	case len(arguments) == 0:
		arguments = chain.Value("{}")
	case !arguments.IsObject() || !json.Valid(arguments) || doc.Get(n, "input") != 0:
		arguments = rawjson.Fill(`{"input":%s}`, given)
	default:
		var compact bytes.Buffer // the message is written on one line, so it must have no line breaks
		_ = json.Compact(&compact, arguments)
		arguments = compact.Bytes()
	}
	r.Builder.NoteCall(id, name)
	r.Builder.Add(store.CallTemplate, id, chain.Quote(name), arguments)
}
