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
		return strings.HasPrefix(kind, "odd") || kind == "custom_tool_call"
	}
	rule := mw.AsText(func(t *chain.Turn) bool { return refused(t.Object()) }, func(b *chain.Block) bool { return refused(b.Object()) }, toolLabels)
	ruletest.Run(t, rule, ruletest.Anthropic, []ruletest.Case{
		{Name: "others stay", In: "user: text(q) | assistant: call(a) | result(a): text(1)"},
		{Name: "nothing to read", In: `[{"role":"assistant","content":[{"type":"odd","id":"i","signature":"c2ln","n":1}]}]`, Want: `[]`},
		{Name: "what was said stays", In: `[{"role":"user","content":[{"type":"odd","a":[{"title":"T","encrypted_content":{"x":"no"}},"U"],"b":"V"}]}]`,
			Want: `[{"role":"user","content":[{"type":"text","text":"OUTPUT T\nU\nV"}]}]`},
		{Name: "a call takes its result", On: ruletest.Responses,
			In:   `[{"type":"custom_tool_call","call_id":"a","name":"f","input":"in"},{"type":"custom_tool_call_output","call_id":"a","output":"out"}]`,
			Want: "assistant: text(CALL tool=\"f\" id=\"a\" f\nin) | user: text(OUTPUT id=\"a\") text(out)"},
		{Name: "an item of the client", On: ruletest.Responses, In: `[{"type":"odd_response","reason":"no"}]`, Want: `user: text(OUTPUT no)`},
	})
}
