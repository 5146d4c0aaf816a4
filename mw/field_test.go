package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestFields(t *testing.T) {
	rule := mw.Fields(
		mw.FieldFix{Roles: chain.Result, Path: "name", Reason: "refused; delete it"},
		mw.FieldFix{Roles: chain.Assistant, Kinds: chain.Call, Path: "type", When: chain.Value.Empty, Set: chain.Quote("function"), Reason: "missing; set it"},
		mw.FieldFix{Roles: chain.User, Path: "name", If: func(turn *chain.Turn) bool { return turn.First() == nil }, Reason: "refused; delete it"},
	)
	ruletest.Run(t, rule, ruletest.Chat, []ruletest.Case{
		{Name: "deleted", In: `[{"role":"tool","name":null}]`, Want: `[{"role":"tool"}]`},
		{Name: "set in blocks", In: `[{"role":"assistant","tool_calls":[{"id":"a"},{"type":"custom"}]}]`,
			Want: `[{"role":"assistant","tool_calls":[{"id":"a","type":"function"},{"type":"custom"}]}]`},
		{Name: "other turns", In: `[{"role":"assistant","name":"n"},{"role":"user","name":"n","content":"q"}]`},
	})
}
