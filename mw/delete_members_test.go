package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func deleting(inMessages, inBlocks []string) chain.Middleware {
	return mw.DeleteMembers(func(_ chain.Object, isMessage bool) []string {
		return map[bool][]string{true: inMessages, false: inBlocks}[isMessage]
	}, mw.Placeholders{CutMedium: "[left out]"})
}

func TestDeleteMembers(t *testing.T) {
	ruletest.Run(t, deleting([]string{"trace", "aside", "name"}, []string{"cache_control.scope"}), ruletest.Chat, []ruletest.Case{
		{Name: "none", In: "user: text(q)"},
		{Name: "in every message", In: `[{"role":"user","content":"q","trace":1},{"role":"assistant","content":"r","trace":{"a":"t1"}}]`,
			Want: `[{"role":"user","content":"q"},{"role":"assistant","content":"r"}]`},
		{Name: "in a block", In: `[{"role":"user","content":[{"type":"text","text":"q","cache_control":{"scope":"a","ttl":"1h"}}]}]`,
			Want: `[{"role":"user","content":[{"type":"text","text":"q","cache_control":{"ttl":"1h"}}]}]`},
		{Name: "what was said stays", In: `[{"role":"user","content":"q","aside":"mind the gap"}]`, Want: "user: text(q) text(mind the gap)"},
		{Name: "a result needs its content", On: ruletest.Gemini, Rule: deleting(nil, []string{"functionResponse.response"}),
			In: "assistant: call(a) | result(a): text(1)"},
		{Name: "calls in another API's form stay as text", On: ruletest.Anthropic, Rule: deleting([]string{"tool_calls"}, nil),
			In:   `[{"role":"assistant","content":"r","tool_calls":[{"function":{"name":"f"}}]}]`,
			Want: `assistant: text(r) text([Tool call] [{"function":{"name":"f"}}])`},
		{Name: "unless they repeat the turn's own", On: ruletest.Anthropic, Rule: deleting([]string{"tool_calls"}, nil),
			In:   `[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}],"tool_calls":[{"name":"f","args":{}}]}]`,
			Want: `[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]}]`},
		{Name: "one word in another API's form stays", Rule: deleting([]string{"parts"}, nil),
			In: `[{"role":"user","parts":[{"text":"yes"}]}]`, Want: "user: text(yes)"},
		{Name: "also if it is part of another word", Rule: deleting([]string{"text"}, nil),
			In: `[{"role":"user","content":"eyes","text":"yes"}]`, Want: "user: text(eyes) text(yes)"},
		{Name: "unless it repeats the content", Rule: deleting([]string{"text"}, nil),
			In: `[{"role":"user","content":"yes","text":"yes"}]`, Want: `[{"role":"user","content":"yes"}]`},
		{Name: "whichever member is refused first", Rule: deleting([]string{"name", "text"}, nil),
			In: `[{"role":"user","name":"Ann","content":"yes","text":"yes"}]`, Want: `[{"role":"user","content":"Ann: yes"}]`},
		{Name: "a speaker's name stays", In: `[{"role":"user","name":"Ann","content":"yes"}]`, Want: `[{"role":"user","content":"Ann: yes"}]`},
		{Name: "a failure stays", Rule: deleting([]string{"is_error", "error"}, nil),
			In:   `[{"role":"tool","tool_call_id":"a","content":"","is_error":true,"error":"ENOENT"}]`,
			Want: "result(a): text(is_error: true\nENOENT)"},
		{Name: "an attachment that the API does not know leaves a note", Rule: deleting([]string{"images"}, nil),
			In: `[{"role":"user","content":"q","images":["AAAA"]}]`, Want: "user: text(q) text([left out])"},
		{Name: "one that it knows stays", Rule: deleting(nil, []string{"file.file_data"}),
			In: `[{"role":"user","content":[{"type":"file","file":{"file_data":"data:application/pdf;base64,AAAA"}}]}]`},
		{Name: "a call needs its name", On: ruletest.Responses, In: "assistant: call(a)"},
	})
}
