package mw

import "github.com/turnwash/turnwash/chain"

// ResultObjects wraps each JSON result that is not an object, as in {"output":[1,2]}.
func ResultObjects() chain.Middleware {
	return chain.EachBlock(chain.Result, chain.Data, func(b *chain.Block) {
		if v := b.Text(); v.Exists() && !v.IsObject() {
			b.SetText(wrapInObject("output", v), "the result is not an object; wrap it in one")
		}
	})
}

// ResultText turns each JSON result into text, for targets that take only text in results.
func ResultText() chain.Middleware {
	return chain.EachBlock(chain.Result, chain.Data, func(b *chain.Block) {
		b.ReplaceWithText(string(b.Text()), "the result is raw JSON; serialize it")
	})
}
