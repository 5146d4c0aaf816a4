package mw

import "github.com/turnwash/turnwash/chain"

// MergeLastReplies merges the assistant turns at the end of a transcript. It is for servers that
// continue a final assistant turn, but refuse two or more of them.
func MergeLastReplies() chain.Middleware {
	isReply := func(t *chain.Turn) bool { return t.Role() == chain.Assistant }
	return tail{holds: isReply, last: MergeTurns(chain.Assistant)}.wrap
}
