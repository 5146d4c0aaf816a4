package converse

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

const maxNameLength = 200

// Documents gives documents names that Converse accepts: unique, and made of letters, digits,
// underscores, hyphens, brackets and single spaces. It also adds texts.Document to a user turn that has a
// document and no text.
func Documents(texts mw.Placeholders) chain.Middleware {
	text := texts.WithDefaults().Document
	return func(next chain.Stage) chain.Stage {
		var uses map[string]int
		return chain.EachBlock(chain.AnyRole, chain.File, func(b *chain.Block) {
			if !b.Holds(chain.FieldName) {
				return
			}
			if uses == nil {
				uses = make(map[string]int)
			}
			old := b.Name().String()
			if name := unique(cleaned(old), uses); name != old {
				b.SetName(chain.Quote(name), "the document's name is malformed or taken; rewrite it")
			}
			if t := b.Turn(); t.Role() == chain.User && !t.Has(chain.Text) {
				t.AppendText(text, "the document comes without text; add some")
			}
		})(next)
	}
}

// cleaned replaces each run of forbidden characters with one space, and shortens a long name.
func cleaned(name string) string {
	const roomForNumber = 12
	var spaced []rune
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("_()[]-", r) {
			spaced = append(spaced, r)
		} else if len(spaced) == 0 || spaced[len(spaced)-1] != ' ' {
			spaced = append(spaced, ' ')
		}
	}
	if len(spaced) > maxNameLength {
		spaced = spaced[:maxNameLength-roomForNumber]
	}
	return cmp.Or(strings.TrimSpace(string(spaced)), "document")
}

// unique adds a number to a name that is taken, as in "report (2)", and records the name in uses.
func unique(name string, uses map[string]int) string {
	candidate := name
	for uses[candidate] > 0 {
		uses[name]++
		candidate = fmt.Sprintf("%s (%d)", name, uses[name])
	}
	uses[candidate]++
	return candidate
}
