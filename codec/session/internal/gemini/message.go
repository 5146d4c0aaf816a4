package gemini

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func modelNamed(id string) store.Model {
	return store.Model{Provider: "google", API: "google-generative-ai", ID: id}
}

func (c *chat) Message(seq int) (store.Loaded, error) {
	t, b := c.turns[seq], &c.Builder
	first := c.stored[t.first]
	switch t.role {
	case chain.Assistant:
		b.StartReply(modelNamed(t.model))
		if len(t.blocks) == 1 && t.blocks[0].Is("text", interruptedReply) { // a placeholder, not an answer
			b.Set("stopReason", chain.Quote("error"))
		}
	case chain.Result:
		b.StartResult(chain.Quote(t.callID), chain.Quote(t.response.Text("name")))
		if t.failed() {
			b.Set("isError", chain.Value("true"))
		}
	default:
		b.Start(`{"role":"user"}`)
		b.Facts.Summary = opensWith(first.parts, "<state_snapshot>")
		b.Facts.Synthetic = b.Facts.Summary || opensWith(first.parts, contextTag)
	}
	firstCall := slices.IndexFunc(t.blocks, func(b block) bool { return b.callID != "" })
	for i, block := range t.blocks {
		b.Block(block.inCommonForm(i == firstCall))
	}
	return b.Finish(c.Index, first.entry, store.Timestamp(first.Get("timestamp")))
}

func (t turn) failed() bool { return t.response.Get("response.error").Exists() }

// inCommonForm converts the block. If a reply's first call has no signature, it gets the dummy that Gemini CLI would
// send, since Gemini CLI seldom stores the real one.
func (b block) inCommonForm(isFirstCall bool) rawjson.Object {
	signature := b.Get("thoughtSignature")
	call, inline, linked := b.In("functionCall"), b.In("inlineData"), b.In("fileData")
	switch {
	case b.callID != "":
		if isFirstCall && signature.Empty() {
			signature = chain.Quote(store.DummySignature)
		}
		return store.CallBlock(chain.Quote(b.callID), call.Get("name"), call.Get("args"), signature)
	case inline.Get("data").IsString():
		return store.MediaBlock(inline.Text("mimeType"), inline.Get("data"), nil)
	case linked.Get("fileUri").IsString():
		return store.MediaBlock(linked.Text("mimeType"), nil, linked.Get("fileUri"))
	case b.Get("text").IsString():
		return rawjson.Literal(store.Text, b.Get("text"), signature)
	}
	return rawjson.Literal(`{"type":"geminiPart","part":%s}`, rawjson.Compact(b.JSON))
}

func (c *chat) LastModel() store.Model { return modelNamed(modelOf(c.stored)) }
