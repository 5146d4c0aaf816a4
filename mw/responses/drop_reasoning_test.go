package responses_test

import (
	"strings"
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/responses"
)

const (
	reasoning    = `{"type":"reasoning","id":"rs_1","summary":[]}`
	encrypted    = `{"type":"reasoning","id":"rs_2","summary":[],"encrypted_content":"c2ln"}`
	linkedCall   = `{"type":"function_call","id":"fc_1","call_id":"a"}`
	unlinkedCall = `{"type":"function_call","call_id":"a"}`
	hostedCall   = `{"type":"web_search_call","id":"ws_1"}`
	question     = `{"role":"user","content":"q"}`
)

func items(list ...string) string { return "[" + strings.Join(list, ",") + "]" }

func TestDropReasoning(t *testing.T) {
	rule := responses.DropReasoning(func(b *chain.Block) bool { return b.Signature().Blank() }, "not encrypted; drop it")
	ruletest.Run(t, rule, ruletest.Responses, []ruletest.Case{
		{Name: "no match", In: items(encrypted, linkedCall)},
		{Name: "ids go along", In: items(reasoning, hostedCall, linkedCall), Want: items(hostedCall, unlinkedCall)},
		{Name: "linked to later reasoning", In: items(reasoning, encrypted, linkedCall), Want: items(encrypted, linkedCall)},
	})
}
