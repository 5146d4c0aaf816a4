package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestThoughtFirst(t *testing.T) {
	ruletest.Run(t, mw.ThoughtFirst(), ruletest.Anthropic, []ruletest.Case{
		{
			Name: "text opens the reply", In: "assistant: text(a) thinking(t)* thinking(u)* call(c) thinking(v)*",
			Want: "assistant: thinking(t)* thinking(u)* text(a) call(c) thinking(v)*",
		},
		{Name: "a later thought", In: "assistant: thinking(t)* text(a) thinking(u)*"},
		{Name: "a call keeps its place", In: "assistant: call(c) thinking(t)*"},
	})
}
