package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestCallArguments(t *testing.T) {
	input := func(member string) string {
		return `[{"role":"assistant","content":[{"type":"tool_use"` + member + `}]}]`
	}
	ruletest.Run(t, mw.CallArguments(mw.ObjectArguments), ruletest.Anthropic, []ruletest.Case{
		{Name: "object", In: input(`,"input":{"n":1.0}`)},
		{Name: "missing", In: input(""), Want: input(`,"input":{}`)},
		{Name: "null", In: input(`,"input":null`), Want: input(`,"input":{}`)},
		{Name: "serialized", In: input(`,"input":" {\"n\":1}"`), Want: input(`,"input":{"n":1}`)},
		{Name: "list", In: input(`,"input":[1]`), Want: input(`,"input":{"value":[1]}`)},
		{Name: "optional", Rule: mw.CallArguments(mw.OptionalObjectArguments), In: input("")},
	})
	arguments := func(v string) string { return `[{"type":"function_call","arguments":` + v + `}]` }
	ruletest.Run(t, mw.CallArguments(mw.JSONStringArguments), ruletest.Responses, []ruletest.Case{
		{Name: "object", In: arguments(`{"n":1}`), Want: arguments(`"{\"n\":1}"`)},
		{Name: "empty", In: arguments(`""`), Want: arguments(`"{}"`)},
		{Name: "cut off", In: arguments(`"{n"`), Want: arguments(`"{\"value\":\"{n\"}"`)},
		{Name: "any string", Rule: mw.CallArguments(mw.StringArguments), In: arguments(`"{n"`)},
		{Name: "custom tool", In: `[{"type":"custom_tool_call","input":"x"}]`},
	})
}
