package responses

import "github.com/turnwash/turnwash/chain"

// DropReferences drops the references to stored items. Later rules then take the
// history for all there is, unless the request continues a stored response.
func DropReferences(reason string) chain.Middleware {
	forget, drop := chain.Once((*chain.Transcript).ForgetReferences), DropRefusedReferences(nil, reason)
	return func(next chain.Stage) chain.Stage { return forget(drop(next)) }
}

// DropRefusedReferences is [DropReferences] for those that match, or all if refused is
// nil. The history counts as whole from the first that it drops.
func DropRefusedReferences(refused func(*chain.Block) bool, reason string) chain.Middleware {
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if !t.Has(chain.OtherKind) {
			return
		}
		for b := range t.Blocks() {
			if b.Kind() == chain.OtherKind && IsReference(b) && (refused == nil || refused(b)) {
				t.Transcript().ForgetReferences()
				b.Drop(reason)
			}
		}
		dropIfEmpty(t)
	})
}

// IsReference reports whether b stands for an item that the server has stored.
func IsReference(b *chain.Block) bool {
	kind := b.Member("type")
	return kind.Is("item_reference") || !kind.Exists() && b.Member("id").Exists() && !b.Member("role").Exists()
}
