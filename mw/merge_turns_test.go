package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestMergeTurns(t *testing.T) {
	ruletest.Run(t, mw.MergeTurns(chain.User), ruletest.All, []ruletest.Case{
		{Name: "blocks are joined", In: "user: text(a) | user: image text(b) | user: text(c)", Want: "user: text(a) image text(b) text(c)"},
		{Name: "other roles", In: "user: text(q) | assistant: text(r) | assistant: text(s) | user: text(p)"},
		{Name: "summary between", On: ruletest.Session, In: "user: text(q) | branchSummary: | user: text(p)"},
		{Name: "stop reason", On: ruletest.Session, Rule: mw.MergeTurns(chain.Assistant), In: "assistant(error): text(r) | assistant(stop): text(s)",
			Want: `[{"role":"assistant","stopReason":"stop","content":[{"type":"text","text":"r"},{"type":"text","text":"s"}]}]`},
		{Name: "one speaker", On: ruletest.Chat, In: `[{"role":"user","name":"A","content":"a"},{"role":"user","name":"A","content":"b"}]`,
			Want: `[{"role":"user","name":"A","content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}]`},
		{Name: "three speakers", On: ruletest.Chat,
			In:   `[{"role":"user","name":"A","content":"a"},{"role":"user","name":"B","content":"b"},{"role":"user","name":"A","content":"c"}]`,
			Want: `[{"role":"user","content":[{"type":"text","text":"A: a"},{"type":"text","text":"B: b"},{"type":"text","text":"A: c"}]}]`},
		{Name: "calls", On: ruletest.Chat | ruletest.Grouped, Rule: mw.MergeTurns(chain.Assistant), In: "assistant: text(r) | assistant: call(a)",
			Want: "assistant: text(r) call(a)"},
	})
}

func TestMergeTurnsKeepsTwoLegacyCallsApart(t *testing.T) {
	const calls = `{"role":"assistant","function_call":{"name":"f"}}`
	ruletest.Run(t, mw.MergeTurns(chain.Assistant), ruletest.Chat, []ruletest.Case{{Name: "two", In: `[` + calls + `,` + calls + `]`}})
}
