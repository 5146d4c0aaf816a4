package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestLateSystem(t *testing.T) {
	const system, user = `{"role":"system","content":"s"}`, `{"role":"user","content":"s"}`
	ruletest.Run(t, mw.LateSystem(chain.User), ruletest.Chat, []ruletest.Case{
		{Name: "leading", In: "[" + system + "," + system + "," + user + "]"},
		{Name: "late", In: "[" + user + "," + system + "," + system + "]", Want: "[" + user + "," + user + "," + user + "]"},
	})
}
