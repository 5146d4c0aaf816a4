package responses_test

import (
	"fmt"
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/responses"
)

func TestForeignReasoning(t *testing.T) {
	all := responses.ForeignReasoning(func(*chain.Turn) bool { return true })
	signed := func(signature string) string {
		return fmt.Sprintf(`[{"role":"assistant","content":[{"type":"text","text":"r","textSignature":%q}]}]`, signature)
	}
	ruletest.Run(t, all, ruletest.Session, []ruletest.Case{
		{Name: "same model", On: ruletest.Responses, Rule: responses.ForeignReasoning(func(*chain.Turn) bool { return false }),
			In: items(encrypted, linkedCall)},
		{Name: "items", On: ruletest.Responses, In: items(encrypted, linkedCall), Want: items(unlinkedCall)},
		{Name: "stored pair", In: "assistant: thinking(x)* text(r)* call(call_1|fc_1) | result(call_1|fc_1): text(1)",
			Want: "assistant: text(r) call(call_1) | result(call_1): text(1)"},
		{Name: "phase stays", In: signed(`{"v":1,"id":"msg_1","phase":"commentary"}`), Want: signed(`{"v":1,"phase":"commentary"}`)},
	})
}
