package mw

import "github.com/turnwash/turnwash/chain"

// ReplaceBlocks replaces each block that the target refuses, such as an image or a document, with texts.CutMedium,
// or with texts.CutTurns if it is a summary.
func ReplaceBlocks(refused func(*chain.Block) bool, texts Placeholders) chain.Middleware {
	texts = texts.WithDefaults()
	return chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		for b := range t.AllBlocks() {
			if b.Kind()&(chain.Text|chain.Data) == 0 && refused(b) {
				note := texts.CutMedium
				if b.Kind() == chain.Compaction {
					note = texts.CutTurns
				}
				t.Transcript().CountCut(b.Size())
				b.ReplaceWithText(note, "the target refuses the attachment or summary; replace it with a note")
			}
		}
	})
}
