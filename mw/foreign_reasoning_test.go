package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestForeignReasoning(t *testing.T) {
	rule := mw.ForeignReasoning(func(turn *chain.Turn) bool { return turn.Facts().OtherModel })
	first := chain.Hints{OtherModel: 1}
	ruletest.Run(t, rule, ruletest.Grouped, []ruletest.Case{
		{Name: "only before the switch", Hints: first, In: "assistant: thinking(x)* text(r) | user: text(q) | assistant: thinking(y)* text(s)",
			Want: "assistant: text(r) | user: text(q) | assistant: thinking(y)* text(s)"},
		{Name: "unsigned", Hints: first, In: "assistant: thinking(x) text(r)"},
		{Name: "signed call", On: ruletest.Gemini | ruletest.Chat, Hints: first, In: "assistant: call(a)*", Want: "assistant: call(a)"},
	})
}
