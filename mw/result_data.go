package mw

import "github.com/turnwash/turnwash/chain"

// ResultObjects wraps in an object each result that is some other JSON value.
func ResultObjects() chain.Middleware {
	return chain.EachBlock(chain.Result, chain.Data, func(b *chain.Block) {
		if v := b.Text(); v.Exists() && !v.IsObject() {
			b.SetText(wrap("output", v), "the result is not an object; wrap it in one")
		}
	})
}

// ResultText serializes each result that is a JSON value where text belongs.
func ResultText() chain.Middleware {
	return chain.EachBlock(chain.Result, chain.Data, func(b *chain.Block) {
		b.ReplaceWithText(string(b.Text()), "the result is raw JSON; serialize it")
	})
}
