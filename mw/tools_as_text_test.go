package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestToolsAsText(t *testing.T) {
	ruletest.Run(t, mw.ToolsAsText(toolLabels), ruletest.Converse, []ruletest.Case{
		{Name: "no tools", In: "user: text(q) | assistant: text(r)"},
		{Name: "round", In: "assistant: text(r) call(a) | result(a)!: text(1) image",
			Want: `assistant: text(r) text(CALL tool="f" id="a" {}) | user: text(OUTPUT id="a" failed) text(1) image`},
		{Name: "id with a line break", In: "result(a\nb): text(1)", Want: `user: text(OUTPUT id="a\nb") text(1)`},
	})
}

func TestMisplacedCalls(t *testing.T) {
	ruletest.Run(t, mw.MisplacedCalls(toolLabels), ruletest.Grouped, []ruletest.Case{
		{Name: "user", In: "user: call(a)", Want: `user: text(CALL tool="f" id="a" {})`},
		{Name: "assistant", In: "assistant: call(a)"},
	})
}
