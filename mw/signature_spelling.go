package mw

import "github.com/turnwash/turnwash/chain"

// SignatureSpelling moves the signature of a session's thinking block to the member
// "thinkingSignature", if it is stored under another name.
func SignatureSpelling() chain.Middleware {
	const member, reason = "thinkingSignature", "the signature is spelled another way; move it to thinkingSignature"
	return chain.EachBlock(chain.Assistant, chain.Thinking, func(b *chain.Block) {
		if signature := b.Signature(); b.Text() != nil && !signature.Blank() && b.Member(member).Blank() {
			b.SetSignature(nil, reason)
			b.SetMember(member, signature, reason)
		}
	})
}
