package mw

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// StringContent joins each run of text parts, in turns with these roles, into plain
// text. A message that holds nothing else is then written with a string as content. A string has
// no place for a cache marker; with keepMarkers, a part that has one is left alone.
func StringContent(roles chain.Role, keepMarkers bool) chain.Middleware {
	const reason = "the target reads the content as one string; join its parts"
	return chain.EachTurn(roles, func(t *chain.Turn) {
		var run []*chain.Block
		needsList := t.Has(chain.OtherKind | chain.File)
		join := func() {
			if len(run) > 1 || len(run) == 1 && run[0].Member("type").Exists() && !needsList {
				texts := []string{run[0].Text().String()}
				for _, b := range run[1:] {
					texts = append(texts, b.Text().String())
					b.Drop(reason)
				}
				run[0].ReplaceWithText(strings.Join(texts, "\n\n"), reason)
			}
			run = run[:0]
		}
		for b := range t.Blocks() {
			if b.Kind() == chain.Text && (!keepMarkers || b.Member(cacheMarker) == nil) {
				run = append(run, b)
			} else {
				join()
			}
		}
		join()
	})
}
