package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestPrefill(t *testing.T) {
	strip := mw.Prefill(mw.PrefillPolicy{Strip: func(tr *chain.Transcript) bool { return tr.Member("thinking").Exists() }}, mw.Placeholders{Continue: "go on"})
	refuse := mw.Prefill(mw.PrefillPolicy{Refuse: func(*chain.Turn) bool { return true }}, mw.Placeholders{Continue: "go on"})
	trim := mw.Prefill(mw.PrefillPolicy{Trim: true}, mw.Placeholders{})
	const thinking = `"thinking":{}`
	ruletest.Run(t, strip, ruletest.Requests, []ruletest.Case{
		{Name: "thinking off", In: "user: text(q) | assistant: text(r )"},
		{Name: "thinking on", With: thinking, In: "user: text(q) | assistant: text(r) | assistant: text(s)", Want: "user: text(q)"},
		{Name: "a signed reply", With: thinking, On: ruletest.Anthropic, In: "user: text(q) | assistant: thinking(t)* text(r)",
			Want: "user: text(q) | assistant: thinking(t)* text(r) | user: text(go on)"},
		{Name: "user last", With: thinking, In: "user: text(q) | assistant: text(r) | user: text(p)"},
		{Name: "nothing would be left", With: thinking, In: "assistant: text(r)", Want: "assistant: text(r) | user: text(go on)"},
		{Name: "calls", With: thinking, In: "user: text(q) | assistant: call(a)"},
		{Name: "paused", On: ruletest.Anthropic, With: thinking,
			In: `[{"role":"user","content":"q"},{"role":"assistant","content":[{"type":"server_tool_use","id":"s"}]}]`},
		{Name: "refused", Rule: refuse, In: "user: text(q) | assistant: text(r)", Want: "user: text(q) | assistant: text(r) | user: text(go on)"},
		{Name: "trimmed", Rule: trim, In: "user: text(q ) | assistant: text( r\n) text( )", Want: "user: text(q ) | assistant: text( r)"},
		{Name: "only the end is trimmed", Rule: trim, In: "assistant: text(r ) | user: text(q )"},
	})
}
