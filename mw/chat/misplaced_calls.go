package chat

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// MisplacedCalls turns the "tool_calls" of a message that is not the assistant's into text that starts
// with texts.ToolCall.
func MisplacedCalls(texts mw.Placeholders) chain.Middleware {
	label := texts.WithDefaults().ToolCall
	const reason = "only the assistant's messages may have calls; keep them as text"
	return chain.EachTurn(chain.System|chain.User|chain.Result, func(t *chain.Turn) {
		if calls := t.Message().Member("tool_calls"); calls.IsArray() && !calls.Empty() {
			t.AppendText(label+" "+string(calls), reason)
			t.Message().DeleteMember("tool_calls", reason)
		}
	})
}
