package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestKnownMembers(t *testing.T) {
	rule := mw.KnownMembers(mw.Members{Message: "role content tool_calls", Blocks: map[string]string{
		"text": "type text", "function": "type id function.name function.arguments", "tool": "role content tool_call_id",
	}}, mw.Placeholders{})
	ruletest.Run(t, rule, ruletest.Chat, []ruletest.Case{
		{Name: "none", In: "user: text(q) | assistant: call(a) | result(a): text(1)"},
		{Name: "foreign and empty", In: `[{"role":"assistant","content":"r","tool_calls":[],"refusal":null,"trace":{"a":1}}]`,
			Want: `[{"role":"assistant","content":"r"}]`},
		{Name: "at any depth", In: `[{"role":"assistant","tool_calls":[{"id":"a","index":0,"type":"function","function":{"name":"f","arguments":"","x":1}}]}]`,
			Want: `[{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":""}}]}]`},
		{Name: "a role that is also a type", In: `[{"role":"function","content":"done"}]`},
		{Name: "markers stay", In: `[{"role":"user","content":[{"type":"odd","x":1},{"type":"text","text":"q","cache_control":{"type":"e"}}]}]`},
		{Name: "a message that is for its members", In: `[{"role":"system","tools":[1]}]`},
		{Name: "what was said stays", In: `[{"role":"user","content":"q","aside":"mind the gap"}]`, Want: "user: text(q) text(mind the gap)"},
	})
}
