package mw_test

import (
	"fmt"
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestCallNames(t *testing.T) {
	named := func(name string) string {
		return fmt.Sprintf(`[{"role":"model","parts":[{"functionCall":{"name":%q}}]},{"parts":[{"functionResponse":{"name":%[1]q}}]}]`, name)
	}
	ruletest.Run(t, mw.CallNames(mw.NameStyle{Plain: true, MaxLength: 6, Results: true}, mw.Placeholders{ToolName: "tool"}), ruletest.Gemini, []ruletest.Case{
		{Name: "fits", In: named("a_b-12")},
		{Name: "foreign characters", In: named("a.b c"), Want: named("a_b_c")},
		{Name: "long", In: named("abcdefg"), Want: named("abcdef")},
		{Name: "missing", In: named(""), Want: named("tool")},
		{Name: "any name", Rule: mw.CallNames(mw.NameStyle{Results: true}, mw.Placeholders{ToolName: "tool"}), In: named("a.b c")},
	})
}
