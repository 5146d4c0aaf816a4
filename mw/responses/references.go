package responses

import "github.com/turnwash/turnwash/chain"

// DropReferences drops the references to items that the server has stored. Later rules then treat the
// history as complete, unless the request continues a stored response.
func DropReferences(reason string) chain.Middleware {
	forget, drop := chain.Once((*chain.Transcript).ForgetReferences), DropRefusedReferences(nil, reason)
	return func(next chain.Stage) chain.Stage { return forget(drop(next)) }
}

// DropRefusedReferences is like [DropReferences], but drops only the references for which refused
// returns true, or all if refused is nil. Later rules treat the history as complete once the first
// reference has been dropped.
func DropRefusedReferences(refused func(*chain.Block) bool, reason string) chain.Middleware {
	return chain.EachBlock(chain.Assistant, chain.OtherKind, func(b *chain.Block) {
		if t := b.Turn(); IsReference(b) && (refused == nil || refused(b)) {
			t.Transcript().ForgetReferences()
			b.Drop(reason)
			dropIfEmpty(t)
		}
	})
}

// IsReference reports whether b stands for an item that the server has stored.
func IsReference(b *chain.Block) bool {
	kind := b.Member("type")
	return kind.Is("item_reference") || !kind.Exists() && b.Member("id").Exists() && !b.Member("role").Exists()
}
