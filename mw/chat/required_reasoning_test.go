package chat_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestRequiredReasoning(t *testing.T) {
	const step = `[{"role":"assistant","tool_calls":[{"id":"a"}]`
	ruletest.Run(t, chat.RequiredReasoning(mw.Placeholders{Reasoning: "none"}), ruletest.Chat, []ruletest.Case{
		{Name: "missing", In: step + "}]", Want: step + `,"reasoning_content":"none"}]`},
		{Name: "other spelling", In: step + `,"reasoning":"x"}]`, Want: step + `,"reasoning":"x","reasoning_content":"x"}]`},
		{Name: "empty", In: step + `,"reasoning_content":""}]`},
		{Name: "no calls", In: "assistant: text(r)"},
	})
}
