package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestSystemFirst(t *testing.T) {
	const system, user, reply = `{"role":"system","content":"s"}`, `{"role":"user","content":"q"}`, `{"role":"assistant","content":"r"}`
	ruletest.Run(t, mw.SystemFirst(""), ruletest.Chat, []ruletest.Case{
		{Name: "first", In: "[" + system + "," + user + "]"},
		{Name: "none", In: "[" + user + "," + reply + "]"},
		{Name: "last", In: "[" + user + "," + system + "]", Want: "[" + system + "," + user + "]"},
		{Name: "between", In: "[" + user + "," + reply + "," + system + "," + user + "]", Want: "[" + system + "," + user + "," + reply + "," + user + "]"},
		{Name: "not the only one", In: "[" + user + "," + system + "," + user + "," + system + "]"},
		{Name: "beside a prompt", Rule: mw.SystemFirst("instructions"), With: `"instructions":"i"`, In: "[" + user + "," + system + "]"},
		{Name: "to be answered", In: "[" + user + "," + reply + "," + system + "]"},
	})
}
