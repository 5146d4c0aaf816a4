package chat

import "github.com/turnwash/turnwash/chain"

// MisplacedCalls makes text, after the label, of a list of calls in a message that is not the assistant's.
func MisplacedCalls(label string) chain.Middleware {
	const reason = "only the assistant's messages may have calls; keep them as text"
	return chain.EachTurn(chain.System|chain.User|chain.Result, func(t *chain.Turn) {
		if calls := t.Message().Member("tool_calls"); calls.IsArray() && !calls.Empty() {
			t.AppendText(label+" "+string(calls), reason)
			t.Message().DeleteMember("tool_calls", reason)
		}
	})
}
