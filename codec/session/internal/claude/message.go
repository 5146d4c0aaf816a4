package claude

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
)

func (t *transcript) Message(seq int) (store.Loaded, error) {
	it, b := t.items[seq], &t.Builder
	e := t.Entries.At(it.entry)
	t.Seek(it.entry)
	switch {
	case e.Kind == reply:
		t.buildReply(it.entry)
	case it.block == wholeLine:
		b.Start("user")
		b.Facts.Summary = t.Line.Field("isCompactSummary").Is("true")
		b.Facts.Synthetic = b.Facts.Summary || t.Line.Field("isMeta").Is("true") ||
			localCommand().Match(t.Line.Field("message.content"))
		t.addContent(t.Line.Find(t.Line.Root, "message.content"))
	case int(it.block) >= len(t.blocks()):
		t.Fail(store.ErrChanged)
	default:
		t.buildResult(t.blocks()[it.block])
	}
	if e.Kind == reply && it.entry < t.thinkingStripped {
		b.Facts.Withheld = chain.Thinking
	} else if e.Kind == user && it.entry < t.mediaRemoved {
		b.Facts.Withheld = chain.Image | chain.File
	}
	b.Set("timestamp", store.Timestamp(t.Line.Field("timestamp")))
	return b.Finish(t.Index, e)
}

// localCommand matches the content that Claude Code stores for a slash command that it handles itself, or for an
// interruption.
var localCommand = store.LazyRegexp(
	`^"(<command-name>|<local-command-)|^\[\{"type":"text","text":"\[Request interrupted by user`)

// modelAt returns the model that wrote a line of a reply.
func (t *transcript) modelAt(entry int32) store.Model {
	id := t.Seek(entry).Field("message.model").String()
	return store.Model{Provider: "anthropic", API: "anthropic-messages", ID: id}
}

func (t *transcript) buildReply(first int32) {
	t.Builder.StartReply(t.modelAt(first))
	for i := range t.lines(first) {
		if t.Builder.Full(t.Index) {
			return
		}
		t.Seek(i)
		t.addContent(t.Line.Find(t.Line.Root, "message.content"))
	}
	if t.Line.Field("message.stop_reason").Is("max_tokens") {
		t.Builder.Set("stopReason", chain.Quote("length"))
	}
}

func (t *transcript) buildResult(block driver.Node) {
	t.Builder.StartResult(t.Line.Member(block, "tool_use_id"), nil)
	t.Builder.Set("isError", t.Line.Member(block, "is_error"))
	if content := t.Line.Get(block, "content"); !t.Line.Value(content).Empty() {
		t.addContent(content)
	}
}

// addContent adds the blocks of content to the builder, except for results. Most blocks are copied as they are, since
// the common form accepts Anthropic's spelling.
func (t *transcript) addContent(content driver.Node) {
	doc, b := t.Line.Document, &t.Builder
	if doc.Kind(content) == '"' {
		b.Text(doc.Value(content))
	}
	for n := range doc.Items(content) {
		switch kind, source := string(doc.Word(n, "type")), doc.Member(n, "source.type"); {
		case kind == "tool_result":
		case (kind == "image" || kind == "document") && source.Is("base64"):
			b.Inline(kind, doc.Member(n, "source.media_type"), doc.Member(n, "source.data"))
		case kind == "image":
			b.LinkedImage(doc.Member(n, "source.url"))
		case kind == "document" && source.Is("url"):
			b.LinkedDocument(doc.Member(n, "source.url"))
		case kind == "document" && source.Is("text") && !t.Verbatim:
			b.Text(doc.Member(n, "source.data"))
		case kind == "tool_reference" && !t.Verbatim:
			b.Text(doc.Member(n, "tool_name"))
		default:
			if kind == "tool_use" {
				b.NoteCall(doc.Member(n, "id"), doc.Member(n, "name").String())
			}
			b.Block(doc.Value(n))
		}
	}
}

func (t *transcript) LastModel() store.Model {
	for _, it := range slices.Backward(t.items) {
		if t.Entries.At(it.entry).Kind == reply {
			return t.modelAt(it.entry)
		}
	}
	return store.Model{}
}
