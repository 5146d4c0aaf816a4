package anthropic_test

import (
	"strings"
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestServerTools(t *testing.T) {
	const call, result = `{"type":"server_tool_use","id":"s"}`, `{"type":"web_search_tool_result","tool_use_id":"s"}`
	const client, user = `{"type":"tool_use","id":"a"}`, `,{"role":"user","content":"q"}]`
	reply := func(blocks ...string) string {
		return `[{"role":"assistant","content":[` + strings.Join(blocks, ",") + `]}`
	}
	ruletest.Run(t, anthropic.ServerTools(mw.Placeholders{ToolOutput: "OUTPUT"}), ruletest.Anthropic, []ruletest.Case{
		{Name: "answered", In: reply(call, result) + user},
		{Name: "paused", In: reply(call) + "]"},
		{Name: "waiting for a client result", In: reply(call, client) + `,{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"}]}]`},
		{Name: "abandoned", In: reply(call) + user, Want: "user: text(q)"},
		{Name: "no call", In: reply(result) + "]", Want: "assistant: text(OUTPUT " + result + ")"},
		{Name: "client call first", In: reply(client, call, result) + "]", Want: reply(call, result, client) + "]"},
	})
}
