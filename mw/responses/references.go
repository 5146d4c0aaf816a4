package responses

import "github.com/turnwash/turnwash/chain"

// DropReferences drops the references to stored items. Later rules then take the
// history for all there is, unless the request continues a stored response.
func DropReferences(reason string) chain.Middleware {
	forget := chain.Once((*chain.Transcript).ForgetReferences)
	drop := chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		for b := range t.Blocks() {
			if b.Kind() == chain.OtherKind && isReference(b) {
				b.Drop(reason)
			}
		}
		dropIfEmpty(t)
	})
	return func(next chain.Stage) chain.Stage { return forget(drop(next)) }
}

func isReference(b *chain.Block) bool {
	kind := b.Member("type")
	return kind.Is("item_reference") || !kind.Exists() && b.Member("id").Exists() && !b.Member("role").Exists()
}
