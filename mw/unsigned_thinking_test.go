package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestUnsignedThinking(t *testing.T) {
	ruletest.Run(t, mw.UnsignedThinking(mw.Placeholders{OmittedReasoning: "omitted"}), ruletest.Session|ruletest.Grouped, []ruletest.Case{
		{Name: "signed", In: "assistant: thinking()* text(r)"},
		{Name: "mixed", In: "assistant: thinking(x) thinking(y)* text(r)", Want: "assistant: thinking(y)* text(r)"},
		{Name: "emptied", In: "assistant: thinking(x)", Want: "assistant: text(omitted)"},
		{Name: "blank signature", On: ruletest.Anthropic, In: `[{"role":"assistant","content":[{"type":"thinking","thinking":"x","signature":" "}]}]`,
			Want: "assistant: text(omitted)"},
		{Name: "plain copy of signed details", On: ruletest.Chat,
			In: `[{"role":"assistant","reasoning":"x","reasoning_details":[{"text":"x","signature":"c2ln"}]}]`},
		{Name: "plain copy of unsigned details", On: ruletest.Chat,
			In:   `[{"role":"assistant","content":"r","reasoning":"x","reasoning_details":[{"text":"x"}]}]`,
			Want: `[{"role":"assistant","content":"r"}]`},
	})
}
