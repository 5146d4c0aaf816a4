package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func deleting(inMessages, inBlocks []string) chain.Middleware {
	return mw.DeleteMembers(func(_ chain.Object, isMessage bool) []string {
		return map[bool][]string{true: inMessages, false: inBlocks}[isMessage]
	})
}

func TestDeleteMembers(t *testing.T) {
	ruletest.Run(t, deleting([]string{"trace", "aside", "name"}, []string{"cache_control.scope"}), ruletest.Chat, []ruletest.Case{
		{Name: "none", In: "user: text(q)"},
		{Name: "in every message", In: `[{"role":"user","content":"q","trace":1},{"role":"assistant","content":"r","trace":{"a":"t1"}}]`,
			Want: `[{"role":"user","content":"q"},{"role":"assistant","content":"r"}]`},
		{Name: "in a block", In: `[{"role":"user","content":[{"type":"text","text":"q","cache_control":{"scope":"a","ttl":"1h"}}]}]`,
			Want: `[{"role":"user","content":[{"type":"text","text":"q","cache_control":{"ttl":"1h"}}]}]`},
		{Name: "what was said stays", In: `[{"role":"user","content":"q","aside":"mind the gap"}]`, Want: "user: text(q) text(mind the gap)"},
		{Name: "a result needs its content", On: ruletest.Gemini, Rule: deleting(nil, []string{"functionResponse.response"}),
			In: "assistant: call(a) | result(a): text(1)"},
		{Name: "a call needs its name", On: ruletest.Responses, In: "assistant: call(a)"},
	})
}
