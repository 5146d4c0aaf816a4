package converse

import (
	"encoding/base64"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// DocumentSize replaces each inline document of more than limit bytes with texts.CutMedium, unless its
// format, such as "pdf", is listed in exempt. The rule belongs before [Documents].
func DocumentSize(limit int, exempt []string, texts mw.Placeholders) chain.Middleware {
	note := texts.WithDefaults().CutMedium
	encoded := base64.StdEncoding.EncodedLen(limit)
	return chain.EachBlock(chain.AnyRole, chain.File, func(b *chain.Block) {
		if b.Size() > encoded && len(b.Member("document.source.bytes").Bytes()) > encoded &&
			!slices.Contains(exempt, b.Member("document.format").String()) {
			b.Turn().Transcript().CountCut(b.Size())
			b.ReplaceWithText(note, "the document is too large; replace it with a note")
		}
	})
}
