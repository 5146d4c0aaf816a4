package mw

import "github.com/turnwash/turnwash/chain"

// eachMedium visits the blocks of these kinds in t, and inside its blocks.
func eachMedium(t *chain.Turn, kinds chain.Kind, visit func(*chain.Block)) {
	if !t.Has(kinds | chain.File | chain.ServerResult | chain.OtherKind) {
		return
	}
	for b := range t.Blocks() {
		if inner := b.Inner(); inner != nil {
			eachMedium(inner, kinds, visit)
		}
		if b.Kind()&kinds != 0 {
			visit(b)
		}
	}
}
