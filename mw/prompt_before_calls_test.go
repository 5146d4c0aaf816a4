package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestPromptBeforeCalls(t *testing.T) {
	ruletest.Run(t, mw.PromptBeforeCalls(mw.Placeholders{Continue: "go"}), ruletest.Chat|ruletest.Anthropic, []ruletest.Case{
		{Name: "one turn", In: "assistant: text(r) call(a)"},
		{Name: "calls after calls", In: "assistant: call(a) | assistant: call(b)"},
		{Name: "calls after a reply", In: "assistant: text(r) | assistant: call(a)", Want: "assistant: text(r) | user: text(go) | assistant: call(a)"},
	})
}
