package chat_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestMisplacedCalls(t *testing.T) {
	ruletest.Run(t, chat.MisplacedCalls(mw.Placeholders{ToolCall: "[Call]"}), ruletest.Chat, []ruletest.Case{
		{Name: "the assistant's", In: "assistant: call(a)"},
		{Name: "the user's", In: `[{"role":"user","content":"q","tool_calls":[{"id":"a"}]}]`,
			Want: `[{"role":"user","content":[{"type":"text","text":"q"},{"type":"text","text":"[Call] [{\"id\":\"a\"}]"}]}]`},
	})
}
