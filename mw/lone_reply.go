package mw

import "github.com/turnwash/turnwash/chain"

// LoneReply puts a user turn with texts.Opening before a history that has only assistant turns. It is for
// servers that take a final assistant turn as a prefill, and would be left with no message to render.
func LoneReply(texts Placeholders) chain.Middleware {
	addOpening := UserFirst(texts, false)
	return func(next chain.Stage) chain.Stage {
		onlyReplies := true
		holds := func(t *chain.Turn) bool {
			onlyReplies = onlyReplies && t.Role() == chain.Assistant
			return onlyReplies
		}
		return tail{holds: holds, last: addOpening}.wrap(next)
	}
}
