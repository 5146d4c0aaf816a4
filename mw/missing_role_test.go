package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestMissingRole(t *testing.T) {
	ruletest.Run(t, mw.MissingRole(), ruletest.Chat|ruletest.Anthropic|ruletest.Responses, []ruletest.Case{
		{Name: "a note", In: `[{"content":"n"}]`, Want: `[{"role":"user","content":"n"}]`},
		{Name: "an unknown role", In: `[{"role":"critic","content":"n"}]`},
		{Name: "no content", In: `[{"tools":[1]}]`},
		{Name: "calls", On: ruletest.Chat, In: `[{"content":null,"tool_calls":[{"id":"a","function":{}}]}]`,
			Want: `[{"role":"assistant","tool_calls":[{"id":"a","function":{}}]}]`},
	})
}
