package mw

import "github.com/turnwash/turnwash/chain"

// MalformedCalls drops a session's calls that were never streamed to their end.
// One that was answered all the same stays, without the leftover of streaming.
//
//go:noinline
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
