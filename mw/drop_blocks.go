package mw

import "github.com/turnwash/turnwash/chain"

// DropBlocks drops the blocks of these kinds that match, or all of them if match is nil. An assistant
// turn that is left empty is dropped too.
func DropBlocks(kinds chain.Kind, match func(*chain.Block) bool, reason string) chain.Middleware {
	return chain.EachBlock(chain.AnyRole, kinds, func(b *chain.Block) {
		if match == nil || match(b) {
			dropBlock(b, reason)
		}
	})
}

// dropBlock drops b, and also its turn if that is an assistant turn with nothing else in it.
func dropBlock(b *chain.Block, reason string) {
	t := b.Turn()
	b.Drop(reason)
	if t.Role() == chain.Assistant && t.Empty() {
		t.Drop("nothing is left of the assistant turn; drop it")
	}
}
