package responses

import "github.com/turnwash/turnwash/chain"

// TypedMessages adds "type":"message" to the assistant messages that have no type.
func TypedMessages() chain.Middleware {
	return chain.EachBlock(chain.Assistant, chain.Text|chain.OtherKind, func(b *chain.Block) {
		if item := b.Message(); item.Member("role").Exists() && item.Member("type").Empty() {
			item.SetMember("type", chain.Quote("message"), "the assistant's message has no type; give it one")
		}
	})
}
