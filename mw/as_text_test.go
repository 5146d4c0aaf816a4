package mw_test

import (
	"strings"
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestAsText(t *testing.T) {
	refused := func(o chain.Object) bool {
		kind := o.Member("type").String()
		return strings.HasPrefix(kind, "odd") || kind == "custom_tool_call" || kind == "input_text" || o.Member("role").Is("human")
	}
	rule := mw.AsText(func(t *chain.Turn) bool { return refused(t.Object()) }, func(b *chain.Block) bool { return refused(b.Object()) }, toolLabels)
	ruletest.Run(t, rule, ruletest.Anthropic, []ruletest.Case{
		{Name: "others stay", In: "user: text(q) | assistant: call(a) | result(a): text(1)"},
		{Name: "nothing to read", In: `[{"role":"assistant","content":[{"type":"odd","id":"i","signature":"c2ln","index":1}]}]`, Want: `[]`},
		{Name: "what was said stays", In: `[{"role":"user","content":[{"type":"odd","a":[{"title":"T","encrypted_content":{"x":"no"}},"U"],"b":"V"}]}]`,
			Want: `[{"role":"user","content":[{"type":"text","text":"OUTPUT T\nU\nV"}]}]`},
		{Name: "a call takes its result", On: ruletest.Responses,
			In:   `[{"type":"custom_tool_call","call_id":"a","name":"f","input":"in"},{"type":"custom_tool_call_output","call_id":"a","output":"out"}]`,
			Want: "assistant: text(CALL tool=\"f\" id=\"a\" f\nin) | user: text(OUTPUT id=\"a\") text(out)"},
		{Name: "a verdict, a number and a failure stay", On: ruletest.Responses,
			In:   `[{"type":"odd_response","approve":false},{"type":"odd_output","status":"failed","exit_code":2}]`,
			Want: "user: text(OUTPUT approve: false) | user: text(OUTPUT status: failed\nexit_code: 2)"},
		{Name: "a call keeps its arguments whole", In: `[{"role":"assistant","content":[{"type":"odd_tool_use","name":"pay","input":{"id":"A","eur":5}}]}]`,
			Want: "assistant: text(CALL pay\n" + `{"id":"A","eur":5})`},
		{Name: "speech gets no label", On: ruletest.Chat, In: `[{"role":"user","content":[{"type":"input_text","text":"q"}]},{"role":"human","content":"r"}]`,
			Want: `[{"role":"user","content":"q"},{"role":"user","content":"r"}]`},
		{Name: "an item of the client", On: ruletest.Responses, In: `[{"type":"odd_response","reason":"no"}]`, Want: `user: text(OUTPUT no)`},
	})
}
