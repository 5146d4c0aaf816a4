package anthropic_test

import (
	"strings"
	"testing"

	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestSystemPlacement(t *testing.T) {
	const system, user, reply = `{"role":"system","content":"s"}`, `{"role":"user","content":"s"}`, `{"role":"assistant","content":"r"}`
	list := func(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }
	ruletest.Run(t, anthropic.SystemPlacement(), ruletest.Anthropic, []ruletest.Case{
		{Name: "well placed", In: list(user, system, reply)},
		{Name: "leading", With: `"system":"p"`, In: list(system, user),
			Want: `{"system":[{"type":"text","text":"p"},{"type":"text","text":"s"}],"messages":` + list(user) + "}"},
		{Name: "before the user", In: list(user, reply, system, user), Want: list(user, reply, user, system)},
		{Name: "between replies", In: list(user, reply, system, reply), Want: list(user, reply, user, reply)},
		{Name: "settings only", In: list(`{"role":"system","content":[]}`, user)},
	})
}
