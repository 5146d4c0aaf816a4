package claude

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

func (t *transcript) Message(seq int) (store.Loaded, error) {
	it, b := t.items[seq], &t.Builder
	line, isReply := t.Seek(it.entry), t.Entries.At(it.entry).Kind == reply
	switch {
	case isReply:
		line = t.buildReply(it.entry)
	case it.block == wholeLine:
		b.Start(`{"role":"user"}`)
		b.Facts.Summary = line.Is("isCompactSummary", "true")
		b.Facts.Synthetic = b.Facts.Summary || line.Is("isMeta", "true") || localCommand.Match(line.Get(contentPath))
		t.addContent(line.In(contentPath))
	case int(it.block) >= len(t.SeekItems(it.entry, contentPath)):
		t.Fail(store.ErrChanged)
	default:
		result := t.SeekItems(it.entry, contentPath)[it.block]
		b.StartResult(result.Get("tool_use_id"), nil)
		b.Set("isError", result.Get("is_error"))
		if !result.Get("content").Empty() {
			t.addContent(result.In("content"))
		}
	}
	if isReply && it.entry < t.thinkingStripped {
		b.Facts.Withheld = chain.Thinking
	} else if !isReply && it.entry < t.mediaRemoved {
		b.Facts.Withheld = chain.Image | chain.File
	}
	return b.Finish(t.Index, it.entry, store.Timestamp(line.Get("timestamp")))
}

// localCommand matches the content that Claude Code stores for a slash command that it handles itself, or for an
// interruption.
const localCommand = lazyregexp.Regexp(
	`^"(<command-name>|<local-command-)|^\[\{"type":"text","text":"\[Request interrupted by user`)

// modelAt returns the model that wrote a line of a reply.
func (t *transcript) modelAt(entry int32) store.Model {
	id := t.Seek(entry).Text("message.model")
	return store.Model{Provider: "anthropic", API: "anthropic-messages", ID: id}
}

// buildReply builds the reply that starts in an entry, and returns its last line.
func (t *transcript) buildReply(first int32) (line rawjson.Object) {
	t.Builder.StartReply(t.modelAt(first))
	for i := range t.lines(first) {
		line = t.Seek(i)
		if t.Builder.Full(t.Index) {
			break
		}
		t.addContent(line.In(contentPath))
	}
	if line.Is("message.stop_reason", "max_tokens") {
		t.Builder.Set("stopReason", chain.Quote("length"))
	}
	return line
}

// addContent adds the blocks of content to the builder, except for results. Most blocks are copied as they are, since
// the common form accepts Anthropic's spelling.
func (t *transcript) addContent(content rawjson.Object) {
	b := &t.Builder
	if content.JSON.IsString() {
		b.Text(content.JSON)
	}
	for block := range content.Items("") {
		switch kind, source := string(block.Get("type").Bytes()), block.In("source"); {
		case kind == "tool_result":
		case kind == "tool_use":
			b.NoteCall(block.Get("id"), block.Get("name"))
			b.Block(block)
		case (kind == "image" || kind == "document") && source.Is("type", "base64"):
			b.Inline(kind, source.Get("media_type"), source.Get("data"))
		case kind == "image":
			b.Link("linkedImage", source.Get("url"))
		case kind == "document" && source.Is("type", "url"):
			b.Link(kind, source.Get("url"))
		case kind == "document" && source.Is("type", "text") && !t.Verbatim:
			b.Text(source.Get("data"))
		case kind == "tool_reference" && !t.Verbatim:
			b.Text(block.Get("tool_name"))
		default:
			b.Block(block)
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
