package mw

import "github.com/turnwash/turnwash/chain"

// ReplaceMedia replaces each image or file that the target refuses with the text note.
func ReplaceMedia(refused func(*chain.Block) bool, note string) chain.Middleware {
	return chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		for b := range t.AllBlocks() {
			if b.IsMedium() && refused(b) {
				t.Transcript().CountCut(b.Size())
				b.ReplaceWithText(note, "the target refuses the image or document; replace it with a note")
			}
		}
	})
}
