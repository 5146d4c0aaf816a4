package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestReplyAfterResults(t *testing.T) {
	ruletest.Run(t, mw.ReplyAfterResults(mw.Placeholders{Acknowledgement: "ok"}), ruletest.Requests, []ruletest.Case{
		{Name: "user after a result", In: "result(a): text(1) | user: text(q)", Want: "result(a): text(1) | assistant: text(ok) | user: text(q)"},
		{Name: "user after user", In: "user: text(q) | user: text(p) | result(a): text(1)"},
		{Name: "cache point", On: ruletest.Converse, In: `[{"role":"user","content":[{"toolResult":{}},{"cachePoint":{}}]}]`},
	})
}
