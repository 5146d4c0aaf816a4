package gemini

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/session/internal/common"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func modelNamed(id string) store.Model {
	return store.Model{Provider: "google", API: "google-generative-ai", ID: id}
}

func (c *chat) Message(seq int) (*store.Document, driver.Node, *store.Entry, error) {
	t, b := c.turns[seq], &c.builder
	switch t.role {
	case chain.Assistant:
		b.StartReply(modelNamed(t.model))
		if len(t.blocks) == 1 && t.blocks[0].part.Get("text").Is(interruptedReply) { // no model has answered
			b.Set("stopReason", chain.Quote("error"))
		}
	case chain.Result:
		b.Start("toolResult")
		b.Set("toolCallId", chain.Quote(t.callID))
		b.Set("toolName", chain.Quote(t.response.Text("name")))
		if t.failed() {
			b.Set("isError", chain.Value("true"))
		}
	default:
		b.Start("user")
		if opensWith(c.stored[t.first].parts, contextTag) {
			b.Set("display", chain.Value("false"))
		}
	}
	firstCall := slices.IndexFunc(t.blocks, func(b block) bool { return b.callID != "" })
	for i, block := range t.blocks {
		b.Block(block.inCommonForm(i == firstCall).JSON)
	}
	b.Set("timestamp", store.Timestamp(c.stored[t.first].Get("timestamp")))
	return b.Finish(c.Index, c.Entries.At(c.stored[t.first].entry))
}

func (t turn) failed() bool { return t.response.In("response").Get("error").Exists() }

// inCommonForm converts the block. The agent signs a reply's first call with a
// dummy, since it seldom stores the real signature.
func (b block) inCommonForm(isFirstCall bool) rawjson.Object {
	signature := b.part.Get("thoughtSignature")
	inline, linked := b.part.In("inlineData"), b.part.In("fileData")
	switch {
	case b.callID != "":
		if isFirstCall && signature.Empty() {
			signature = chain.Quote(common.DummySignature)
		}
		call := b.part.In("functionCall")
		return common.Call(chain.Quote(b.callID), call.Get("name"), call.Get("args")).With("thoughtSignature", signature)
	case inline.Get("data").IsString():
		return common.Media(inline.Text("mimeType"), inline.Get("data"))
	case linked.Get("fileUri").IsString():
		return common.Link(linked.Text("mimeType"), linked.Get("fileUri"))
	case b.part.Get("text").IsString():
		return common.Text(b.part.Get("text")).With("textSignature", signature)
	}
	return rawjson.Literal(`{"type":"geminiPart"}`).With("part", rawjson.Compact(b.part.JSON))
}

func (c *chat) ResultAhead(id chain.Value, seq int) bool { return c.results.After(id, seq) }

func (c *chat) LastModel() (store.Model, error) {
	for _, m := range slices.Backward(c.stored) {
		if id := m.Text("model"); id != "" {
			return modelNamed(id), nil
		}
	}
	return modelNamed(""), nil
}

// Preamble is empty: the agent stores neither its prompt nor its tools.
func (*chat) Preamble() (store.Preamble, error) { return store.Preamble{}, nil }
