package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestLoneReply(t *testing.T) {
	ruletest.Run(t, mw.LoneReply(mw.Placeholders{Opening: "hi"}), ruletest.Requests, []ruletest.Case{
		{Name: "a greeting", In: "assistant: text(r) | user: text(q)"},
		{Name: "alone", In: "assistant: text(r)", Want: "user: text(hi) | assistant: text(r)"},
	})
}
