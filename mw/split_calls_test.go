package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestSplitCalls(t *testing.T) {
	split := func(next chain.Stage) chain.Stage { return plainPairing(mw.SplitCalls()(next)) }
	ruletest.Run(t, split, ruletest.Requests, []ruletest.Case{
		{Name: "one call", In: "assistant: text(r) call(a) | result(a): text(1)"},
		{Name: "two calls", In: "assistant: text(r) call(a) call(b) | result(a): text(1) | result(b): text(2) | user: text(q)",
			Want: "assistant: text(r) call(a) | result(a): text(1) | assistant: call(b) | result(b): text(2) | user: text(q)"},
		{Name: "results keep their order", In: "assistant: call(a) call(b) | result(b): text(2) | result(a): text(1)",
			Want: "assistant: call(b) | result(b): text(2) | assistant: call(a) | result(a): text(1)"},
	})
}
