package mw

import "github.com/turnwash/turnwash/chain"

// BlankSystem drops the blank blocks of a system prompt that stands outside the history. A prompt that is one
// plain string stays, since some APIs demand one.
func BlankSystem() chain.Middleware { return chain.Once(dropBlankPrompt) }

func dropBlankPrompt(tr *chain.Transcript) {
	prompt := tr.SystemPrompt()
	if prompt == nil || prompt.Place().Message >= 0 {
		return
	}
	for b := range prompt.Blocks() {
		if isBlank(b) && b.Member("").IsObject() {
			b.Drop("a block of the system prompt is blank; drop it")
		}
	}
}
