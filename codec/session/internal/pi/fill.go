package pi

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// fill plans a text for an assistant turn that failed before it had any content, and for a blank user turn.
func (t *tree) fill(at chain.Place, message rawjson.Object) {
	switch content := message.In("content"); {
	case message.Is("role", "assistant") && message.Is("stopReason", "error") && content.JSON.Empty():
		filler := asBlocks(chain.Quote(t.Repair.FailedTurn))
		t.Patch(at, "message.content", filler, "failed-turns", "the turn failed before it had content; say so")
	case message.Is("role", "user") && isBlank(content):
		filler := chain.Quote(t.Repair.BlankTurn)
		if !content.JSON.IsString() {
			filler = asBlocks(filler)
		}
		t.Patch(at, "message.content", filler, "blank-turns", "the user turn is blank; say that content is omitted")
	}
}

func asBlocks(text chain.Value) chain.Value { return rawjson.Fill("["+store.Text+"]", text) }

func isBlank(content rawjson.Object) bool {
	for block := range content.Items("") {
		if !block.Is("type", "text") || !block.Get("text").Blank() {
			return false
		}
	}
	return content.JSON.IsArray() || content.JSON.IsObject() || content.JSON.Blank()
}
