package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestUserFirst(t *testing.T) {
	onlyCalls := mw.UserFirst(mw.Placeholders{Opening: "hi"}, true)
	ruletest.Run(t, mw.UserFirst(mw.Placeholders{Opening: "hi"}, false), ruletest.All, []ruletest.Case{
		{Name: "user opens", In: "user: text(q) | assistant: text(r)"},
		{Name: "assistant opens", In: "assistant: text(r)", Want: "user: text(hi) | assistant: text(r)"},
		{Name: "text is accepted", Rule: onlyCalls, In: "assistant: text(r) | user: text(q) | assistant: call(a)"},
		{Name: "calls are refused", Rule: onlyCalls, In: "assistant: text(r) | assistant: call(a)",
			Want: "user: text(hi) | assistant: text(r) | assistant: call(a)"},
		{Name: "history on the server", On: ruletest.Gemini, With: `"cachedContent":"c"`, In: "assistant: text(r)"},
		{Name: "only the system", On: ruletest.Chat, In: `[{"role":"system"}]`, Want: `[{"role":"system"},{"role":"user","content":"hi"}]`},
		{Name: "after the system", On: ruletest.Chat, In: `[{"role":"system"},{"role":"assistant"}]`,
			Want: `[{"role":"system"},{"role":"user","content":"hi"},{"role":"assistant"}]`},
	})
}
