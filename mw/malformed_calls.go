package mw

import "github.com/turnwash/turnwash/chain"

// MalformedCalls drops the calls of a session whose stream broke off. If such a call has a result
// anyway, the call stays and only its "partialJson" member is deleted.
func MalformedCalls() chain.Middleware {
	const leftover = "partialJson"
	return chain.EachBlock(chain.Assistant, chain.Call, func(b *chain.Block) {
		switch t := b.Turn(); {
		case !b.Arguments().Exists():
			dropBlock(b, "the call has no arguments; drop it")
		case !b.Member(leftover).Exists():
		case b.Arguments().IsObject() && t.Transcript().ResultAhead(b.ID(), t.Facts().Seq):
			b.DeleteMember(leftover, "the answered call still has its partial JSON; delete that")
		default:
			dropBlock(b, "the call is half streamed; drop it")
		}
	})
}
