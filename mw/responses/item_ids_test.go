package responses_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/responses"
)

func TestItemIDs(t *testing.T) {
	const foreign = `{"type":"function_call","id":"toolu_1","call_id":"a"}`
	malformed := responses.ItemIDs(responses.IDPolicy{Malformed: true})
	unlinked := responses.ItemIDs(responses.IDPolicy{Unlinked: func(*chain.Transcript) bool { return true }})
	ruletest.Run(t, responses.ItemIDs(responses.IDPolicy{}), ruletest.Responses, []ruletest.Case{
		{Name: "distinct", In: items(reasoning, linkedCall, foreign)},
		{Name: "parts of one message", In: `[{"role":"assistant","id":"msg_1","content":[{"type":"output_text"},{"type":"output_text"}]}]`},
		{Name: "repeated call", In: items(linkedCall, linkedCall), Want: items(linkedCall, unlinkedCall)},
		{Name: "repeated hosted call", In: items(hostedCall, hostedCall), Want: items(hostedCall)},
		{Name: "repeated reasoning", In: items(reasoning, question, reasoning, linkedCall), Want: items(reasoning, question, unlinkedCall)},
		{Name: "malformed", Rule: malformed, In: items(linkedCall, foreign), Want: items(linkedCall, unlinkedCall)},
		{Name: "linked", Rule: unlinked, In: items(reasoning, linkedCall)},
		{Name: "unlinked", Rule: unlinked, In: items(reasoning, question, linkedCall), Want: items(reasoning, question, unlinkedCall)},
		{Name: "all", Rule: responses.ItemIDs(responses.IDPolicy{All: true}), In: items(reasoning, hostedCall, linkedCall),
			Want: items(`{"type":"reasoning","summary":[]}`, hostedCall, unlinkedCall)},
	})
}
