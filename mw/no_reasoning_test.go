package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestNoReasoning(t *testing.T) {
	everywhere, nowhere := func(chain.Place) bool { return true }, func(chain.Place) bool { return false }
	const signed = "assistant: thinking(Hm)* call(a)"
	ruletest.Run(t, mw.NoReasoning(everywhere, "thinking_blocks", "THOUGHT"), ruletest.Anthropic|ruletest.Converse, []ruletest.Case{
		{Name: "what can be read stays", In: signed, Want: "assistant: text(THOUGHT Hm) call(a)"},
		{Name: "without a label", In: signed, Want: "assistant: call(a)", Rule: mw.NoReasoning(everywhere, "", "")},
		{Name: "not picked", In: signed, Rule: mw.NoReasoning(nowhere, "", "THOUGHT")},
		{Name: "a signed call", On: ruletest.Gemini, In: "assistant: call(a)*", Want: "assistant: call(a)"},
		{Name: "items", On: ruletest.Responses,
			In: `[{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"x"},{"type":"function_call","id":"fc_1","call_id":"a","name":"f"},` +
				`{"type":"function_call_output","id":"o_1","call_id":"a","output":"1"}]`,
			Want: `[{"type":"function_call","call_id":"a","name":"f"},{"type":"function_call_output","call_id":"a","output":"1"}]`},
		{Name: "members of a message", On: ruletest.Chat,
			In:   `[{"role":"assistant","content":"r","reasoning":"Hm","reasoning_details":[{"text":"Hm","signature":"x"}],"thinking_blocks":[]}]`,
			Want: "assistant: text(THOUGHT Hm) text(r)"},
	})
}
