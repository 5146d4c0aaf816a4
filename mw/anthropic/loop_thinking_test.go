package anthropic_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestLoopThinking(t *testing.T) {
	const thinking = `"thinking":{"type":"enabled"}`
	const loop = `"messages":[{"role":"assistant","content":[{"type":"tool_use"}]},{"role":"user","content":[{"type":"tool_result"}]}]}`
	ruletest.Run(t, anthropic.LoopThinking("thinking"), ruletest.Anthropic, []ruletest.Case{
		{Name: "lost", In: "{" + thinking + "," + loop, Want: "{" + loop},
		{Name: "opened with thinking", With: thinking, In: "assistant: thinking(x)* call(a) | result(a): | assistant: call(b) | result(b):"},
		{Name: "finished", With: thinking, In: "assistant: call(a) | result(a): | assistant: text(r) | user: text(q)"},
	})
}
