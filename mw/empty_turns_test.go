package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestEmptyTurns(t *testing.T) {
	texts := mw.Placeholders{OmittedContent: "omitted"}
	lastAllowed := mw.EmptyTurns(mw.Emptiness{Roles: chain.Assistant, LastAllowed: true}, texts)
	ruletest.Run(t, mw.EmptyTurns(mw.Emptiness{Roles: chain.AnyRole}, texts), ruletest.Session|ruletest.Anthropic|ruletest.Converse, []ruletest.Case{
		{Name: "user and assistant", In: "user: | assistant:", Want: "user: text(omitted)"},
		{Name: "failed result", In: "result(a)!:", Want: "result(a)!: text(omitted)"},
		{Name: "successful result", In: "result(a):"},
		{Name: "reasoning is content", In: "assistant: thinking(x)"},
		{Name: "reasoning is no content", Rule: mw.EmptyTurns(mw.Emptiness{Roles: chain.Assistant, ReasoningOnly: true}, texts),
			In:   "user: | assistant: thinking(x)",
			Want: "user:"},
		{Name: "last allowed", Rule: lastAllowed, In: "assistant: | user: text(q) | assistant:", Want: "user: text(q) | assistant:"},
	})
}
