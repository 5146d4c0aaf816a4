package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestSeparateText(t *testing.T) {
	const apart = `[{"role":"user","parts":[{"functionResponse":{}}]},{"role":"user","parts":[{"text":"q"}]}]`
	ruletest.Run(t, mw.SeparateText(), ruletest.Gemini, []ruletest.Case{
		{Name: "shared", In: `[{"role":"user","parts":[{"functionResponse":{}},{"text":"q"}]}]`, Want: apart},
		{Name: "apart", In: apart},
	})
}
