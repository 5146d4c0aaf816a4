package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestReplaceMedia(t *testing.T) {
	isUsers := func(b *chain.Block) bool { return b.Turn().Role() == chain.User }
	ruletest.Run(t, mw.ReplaceBlocks(isUsers, mw.Placeholders{CutMedium: "gone"}), ruletest.All, []ruletest.Case{
		{Name: "not refused", In: "assistant: call(a) | result(a): image"},
		{Name: "refused", In: "user: text(q) image", Want: "user: text(q) text(gone)"},
		{Name: "summary", On: ruletest.Anthropic, Rule: mw.ReplaceBlocks(func(*chain.Block) bool { return true }, mw.Placeholders{CutTurns: "cut"}),
			In: `[{"role":"assistant","content":[{"type":"compaction","encrypted_content":"x"}]}]`, Want: "assistant: text(cut)"},
	})
}
