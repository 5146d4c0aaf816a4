package mw

import "github.com/turnwash/turnwash/chain"

// BlankSystem drops the empty text blocks of a system prompt that is a list at
// this path of the request.
func BlankSystem(path string) chain.Middleware {
	return chain.Once(func(tr *chain.Transcript) { dropEmptyTexts(tr.Object(), path) })
}

func dropEmptyTexts(request chain.Object, path string) {
	for block := range request.Elements(path) {
		if text := block.Member("text"); text.IsString() && text.Empty() {
			block.DeleteMember("", "a block of the system prompt is empty; drop it")
		}
	}
}
