package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestNoSystem(t *testing.T) {
	ruletest.Run(t, mw.NoSystem(), ruletest.Chat, []ruletest.Case{
		{Name: "none", On: ruletest.Requests, In: "user: text(q)"},
		{Name: "first", In: `[{"role":"system","content":"a"}]`, Want: `[{"role":"user","content":"a"}]`},
		{Name: "outside", On: ruletest.Anthropic, In: `{"system":"a","messages":[{"role":"user","content":"q"}]}`,
			Want: `{"messages":[{"role":"user","content":"a"},{"role":"user","content":"q"}]}`},
	})
}
