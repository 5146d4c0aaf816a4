package claude

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func (t *transcript) Message(seq int) (*store.Document, driver.Node, *store.Entry, error) {
	it, b := t.items[seq], &t.builder
	e, err := t.Entries.At(it.entry), t.seek(it.entry)
	switch {
	case err != nil:
	case e.Kind == reply:
		err = t.buildReply(it.entry)
	case it.block == wholeLine:
		b.Start("user")
		if t.isByProgram() {
			b.Set("display", chain.Value("false"))
		}
		t.addContent(t.line.Find(t.line.Root, "message.content"))
	case int(it.block) >= len(t.blocks()):
		err = store.ErrChanged
	default:
		t.buildResult(t.blocks()[it.block])
	}
	if err != nil {
		return nil, 0, nil, err
	}
	if e.Kind == reply && it.entry < t.thinkingStripped {
		b.Set("thinkingStripped", chain.Value("true"))
	} else if e.Kind == user && it.entry < t.mediaRemoved {
		b.Set("mediaRemoved", chain.Value("true"))
	}
	b.Set("timestamp", store.Timestamp(t.line.Field("timestamp")))
	return b.Finish(t.Index, e)
}

// localCommand matches the content that Claude Code stores for a slash command that it handles itself, or for an
// interruption.
var localCommand = store.LazyRegexp(
	`^"(<command-name>|<local-command-)|^\[\{"type":"text","text":"\[Request interrupted by user`)

// isByProgram reports whether t.line is a user message that Claude Code wrote, and not a prompt that the user typed.
func (t *transcript) isByProgram() bool {
	return t.line.Field("isMeta").Is("true") || t.line.Field("isCompactSummary").Is("true") ||
		localCommand().Match(t.line.Field("message.content"))
}

// model returns the model that wrote t.line.
func (t *transcript) model() (provider, api, id string) {
	return "anthropic", "anthropic-messages", t.line.Field("message.model").String()
}

func (t *transcript) buildReply(first int32) error {
	t.builder.StartReply(t.model())
	for i := range t.lines(first) {
		if err := t.seek(i); err != nil || t.builder.Full(t.Index) {
			return err
		}
		t.addContent(t.line.Find(t.line.Root, "message.content"))
	}
	if t.line.Field("message.stop_reason").Is("max_tokens") {
		t.builder.Set("stopReason", chain.Quote("length"))
	}
	return nil
}

func (t *transcript) buildResult(block driver.Node) {
	t.builder.StartResult(t.line.Member(block, "tool_use_id"), nil)
	t.builder.Set("isError", t.line.Member(block, "is_error"))
	if content := t.line.Get(block, "content"); !t.line.Value(content).Empty() {
		t.addContent(content)
	}
}

// addContent adds the blocks of content to the builder, except for results. Most blocks are copied as they are, since
// the common form accepts Anthropic's spelling.
func (t *transcript) addContent(content driver.Node) {
	doc, b := t.line.Document, &t.builder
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
		case kind == "document" && source.Is("text"):
			b.Text(doc.Member(n, "source.data"))
		case kind == "tool_reference":
			b.Text(doc.Member(n, "tool_name"))
		default:
			if kind == "tool_use" {
				b.NoteCall(doc.Member(n, "id"), doc.Member(n, "name").String())
			}
			b.Block(doc.Value(n))
		}
	}
}

func (t *transcript) LastModel() (provider, api, id string, err error) {
	for _, it := range slices.Backward(t.items) {
		if t.Entries.At(it.entry).Kind == reply {
			if err = t.seek(it.entry); err == nil {
				provider, api, id = t.model()
			}
			break
		}
	}
	return provider, api, id, err
}
