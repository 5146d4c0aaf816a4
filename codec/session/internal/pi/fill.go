package pi

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/span"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// fill has a repair give text to a turn that failed before it had any, or that is blank.
func (t *tree) fill(r *store.Record, message driver.Node) {
	content, texts := r.Get(message, "content"), t.Repairing()
	switch role := r.Word(message, "role"); {
	case string(role) == "assistant" && string(r.Word(message, "stopReason")) == "error" && r.Value(content).Empty():
		t.Fill(r, asBlocks(chain.Quote(texts.FailedTurn)), "failed-turns", "the turn failed before it had content", "say so")
	case string(role) == "user" && isBlank(r.Doc, content):
		filler := chain.Quote(texts.BlankTurn)
		if r.Kind(content) != '"' {
			filler = asBlocks(filler)
		}
		t.Fill(r, filler, "blank-turns", "the user turn is blank", "say that content is omitted")
	}
}

func asBlocks(text chain.Value) chain.Value {
	return slices.Concat([]byte(`[{"type":"text","text":`), text, []byte("}]"))
}

func isBlank(doc *span.Doc, content driver.Node) bool {
	for n := range doc.Items(content) {
		if string(doc.Word(n, "type")) != "text" || !doc.Member(n, "text").Blank() {
			return false
		}
	}
	return doc.Kind(content) == '[' || doc.Kind(content) == '{' || doc.Value(content).Blank()
}
