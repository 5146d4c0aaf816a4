package responses_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/responses"
)

func TestDropReferences(t *testing.T) {
	drop, pair := responses.DropReferences("it is gone; drop it"), mw.PairToolCalls(mw.Pairing{DropOrphans: true})
	ruletest.Run(t, func(next chain.Stage) chain.Stage { return drop(pair(next)) }, ruletest.Responses, []ruletest.Case{
		{Name: "none", In: "user: text(q)"},
		{Name: "the result is then an orphan", In: `[{"type":"item_reference","id":"fc_1"},{"id":"rs_1"},{"type":"function_call_output","call_id":"a"}]`,
			Want: `[]`},
	})
}
