package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestEarlierReasoning(t *testing.T) {
	ruletest.Run(t, mw.EarlierReasoning(false), ruletest.Chat|ruletest.Session, []ruletest.Case{
		{Name: "earlier turn", In: "assistant: thinking(x) text(r) | user: text(q)", Want: "assistant: text(r) | user: text(q)"},
		{Name: "emptied turn", In: "assistant: thinking(x) | user: text(q)", Want: "user: text(q)"},
		{Name: "open loop", In: "user: text(q) | assistant: thinking(x) call(a) | result(a): text(1) | assistant: thinking(y) call(b) | result(b): text(2)"},
		{Name: "finished loop", In: "assistant: thinking(x) call(a) | result(a): text(1) | assistant: thinking(y) text(r)",
			Want: "assistant: call(a) | result(a): text(1) | assistant: text(r)"},
		{Name: "signed details", On: ruletest.Chat, Rule: mw.EarlierReasoning(true),
			In: `[{"role":"assistant","reasoning":"x","reasoning_details":[{"data":"c2ln"}],"content":"r"},{"role":"user","content":"q"}]`},
		{Name: "every spelling", On: ruletest.Chat,
			In:   `[{"role":"assistant","reasoning":"x","reasoning_content":"x","reasoning_details":[{"data":"c2ln"}],"content":"r"}]`,
			Want: `[{"role":"assistant","content":"r"}]`},
	})
}
