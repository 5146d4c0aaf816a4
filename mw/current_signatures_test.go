package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestCurrentSignatures(t *testing.T) {
	ruletest.Run(t, mw.CurrentSignatures(nil), ruletest.Gemini|ruletest.Chat, []ruletest.Case{
		{Name: "signed", In: "user: text(q) | assistant: call(a)* call(b)"},
		{Name: "before the user last spoke", In: "assistant: call(a) | result(a): text(1) | user: text(q)"},
		{Name: "first call of each step", In: "assistant: call(a) call(b) | result(a): text(1) | assistant: call(c)",
			Want: "assistant: call(a)* call(b) | result(a): text(1) | assistant: call(c)*"},
		{Name: "text among results", On: ruletest.Gemini,
			In: `[{"role":"model","parts":[{"functionCall":{}}]},{"parts":[{"functionResponse":{}},{"text":"q"}]}]`,
			Want: `[{"role":"model","parts":[{"functionCall":{},"thoughtSignature":"skip_thought_signature_validator"}]},` +
				`{"parts":[{"functionResponse":{}},{"text":"q"}]}]`},
	})
}
