package mw

import "github.com/turnwash/turnwash/chain"

func countBlocks(t *chain.Turn, match func(*chain.Block) bool) (n int) {
	for b := range t.Blocks() {
		if match(b) {
			n++
		}
	}
	return n
}

func isCall(b *chain.Block) bool { return b.Kind() == chain.Call }

func isSigned(b *chain.Block) bool { return !b.Signature().Blank() }

func isSignedThinking(b *chain.Block) bool { return b.Kind() == chain.Thinking && isSigned(b) }

func isBlank(b *chain.Block) bool { return b.Kind() == chain.Text && b.Text().Blank() && !isSigned(b) }

func isNotBlank(b *chain.Block) bool { return !isBlank(b) }
