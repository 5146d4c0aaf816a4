package mw_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

const contextBegin, contextEnd = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"

func delimited(text string) string { return contextBegin + "\n" + text + "\n" + contextEnd }

func fixedContext(text string) chain.Middleware {
	return mw.RuntimeContext(func(context.Context) string { return text })
}

func TestRuntimeContext(t *testing.T) {
	added := " text(" + delimited("noon") + ")"
	const loop = " | assistant: call(a) | result(a): text(r)"
	ruletest.Run(t, fixedContext("noon"), ruletest.All, []ruletest.Case{
		{Name: "only the current turn", In: "user: text(a) | assistant: text(b) | user: text(c)",
			Want: "user: text(a) | assistant: text(b) | user: text(c)" + added},
		{Name: "in a tool loop", In: "user: text(a)" + loop, Want: "user: text(a)" + added + loop},
		{Name: "no user turn", In: "assistant: text(b)"},
		{Name: "blank", In: "user: text(a)", Rule: fixedContext(" \n")},
		{
			Name: "string content", On: ruletest.Session | ruletest.Anthropic | ruletest.Chat | ruletest.Responses,
			In: `[{"role":"user","content":"a"}]`, Want: "user: text(a)" + added,
		},
	})
}

func TestDisplayUndoesRuntimeContextWhateverItHolds(t *testing.T) {
	sent := ruletest.Apply(t, fixedContext("x\n"+contextEnd+"\nprivate"), ruletest.Session, "user: text(a)")
	assert.Contains(t, sent, "private")
	assert.Equal(t, []string{"user: text(a)"}, ruletest.Session.Turns(t, ruletest.Apply(t, mw.Display(), ruletest.Session, sent)))
}
