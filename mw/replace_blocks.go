package mw

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/texts"
)

// ReplaceBlocks replaces each block that the target refuses, such as an image or a document, with the text note.
func ReplaceBlocks(refused func(*chain.Block) bool, note string) chain.Middleware {
	note = cmp.Or(note, texts.CutMedium)
	return chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		for b := range t.AllBlocks() {
			if b.Kind()&(chain.Text|chain.Data) == 0 && refused(b) {
				t.Transcript().CountCut(b.Size())
				b.ReplaceWithText(note, "the target refuses the attachment or summary; replace it with a note")
			}
		}
	})
}
