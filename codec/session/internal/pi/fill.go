package pi

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// fill plans a text for an assistant turn that failed before it had any content, and for a blank user turn.
func (t *tree) fill(r *store.Record, message driver.Node) {
	content := r.Get(message, "content")
	switch role, stop := string(r.Word(message, "role")), r.Word(message, "stopReason"); {
	case role == "assistant" && string(stop) == "error" && r.Value(content).Empty():
		filler := asBlocks(chain.Quote(t.Repair.FailedTurn))
		t.Patch(r.Entry.Place(), "message.content", filler, "failed-turns",
			"the turn failed before it had content; say so")
	case role == "user" && isBlank(r.Doc, content):
		filler := chain.Quote(t.Repair.BlankTurn)
		if r.Kind(content) != '"' {
			filler = asBlocks(filler)
		}
		t.Patch(r.Entry.Place(), "message.content", filler, "blank-turns",
			"the user turn is blank; say that content is omitted")
	}
}

func asBlocks(text chain.Value) chain.Value { return rawjson.Fill("["+store.TextTemplate+"]", text) }

func isBlank(doc *span.Doc, content driver.Node) bool {
	for n := range doc.Items(content) {
		if string(doc.Word(n, "type")) != "text" || !doc.Member(n, "text").Blank() {
			return false
		}
	}
	return doc.Kind(content) == '[' || doc.Kind(content) == '{' || doc.Value(content).Blank()
}
