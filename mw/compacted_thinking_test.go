package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestCompactedThinking(t *testing.T) {
	const history = "assistant: thinking(x)* text(r) | user: text(q) | assistant: thinking(y)* text(s)"
	ruletest.Run(t, mw.CompactedThinking(), ruletest.Anthropic|ruletest.Converse, []ruletest.Case{
		{Name: "no compaction", In: history},
		{Name: "only earlier turns", Hints: chain.Hints{BeforeCompaction: 2}, In: history,
			Want: "assistant: thinking(x) text(r) | user: text(q) | assistant: thinking(y)* text(s)"},
	})
}
