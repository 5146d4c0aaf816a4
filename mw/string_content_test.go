package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestStringContent(t *testing.T) {
	ruletest.Run(t, mw.StringContent(chain.System, false), ruletest.Chat, []ruletest.Case{
		{Name: "a string", In: `[{"role":"system","content":"a"}]`},
		{Name: "another role", In: `[{"role":"user","content":[{"type":"text","text":"a"}]}]`},
		{Name: "parts", In: `[{"role":"system","content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}]`,
			Want: `[{"role":"system","content":"a\n\nb"}]`},
	})
}
