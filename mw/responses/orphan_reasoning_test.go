package responses_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/responses"
)

func TestOrphanReasoning(t *testing.T) {
	ruletest.Run(t, responses.OrphanReasoning(false), ruletest.Responses, []ruletest.Case{
		{Name: "followed", In: items(reasoning, encrypted, linkedCall)},
		{Name: "alone", In: items(encrypted, question), Want: items(question)},
		{Name: "trailing", In: items(reasoning, linkedCall, encrypted), Want: items(reasoning, linkedCall)},
		{Name: "without an id", Rule: responses.OrphanReasoning(true), In: items(`{"type":"reasoning"}`, question)},
		{Name: "stored", On: ruletest.Session, In: "assistant: text(r) thinking(x)*", Want: "assistant: text(r)"},
	})
}
