package mw

import "github.com/turnwash/turnwash/chain"

// DropBlocks removes the blocks of these kinds that match, or all of them if
// match is nil. An assistant turn that this empties goes too.
func DropBlocks(kinds chain.Kind, match func(*chain.Block) bool, reason string) chain.Middleware {
	return chain.EachBlock(chain.AnyRole, kinds, func(b *chain.Block) {
		if match == nil || match(b) {
			dropBlock(b, reason)
		}
	})
}

// dropBlock removes b, and with it an assistant turn that held nothing else.
func dropBlock(b *chain.Block, reason string) {
	t := b.Turn()
	b.Drop(reason)
	if t.Role() == chain.Assistant && t.Empty() {
		t.Drop("nothing is left of the assistant turn; drop it")
	}
}
