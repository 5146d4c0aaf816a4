package anthropic_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestThinkingLast(t *testing.T) {
	ruletest.Run(t, anthropic.ThinkingLast(mw.Placeholders{NoReply: "none"}), ruletest.Anthropic|ruletest.Converse, []ruletest.Case{
		{Name: "before the user", In: "assistant: thinking(x)* | user: text(q)", Want: "assistant: thinking(x)* text(none) | user: text(q)"},
		{Name: "last", In: "assistant: text(r) thinking(x)*", Want: "assistant: text(r) thinking(x)* text(none)"},
		{Name: "continued", In: "assistant: thinking(x)* | assistant: text(r)"},
	})
}
