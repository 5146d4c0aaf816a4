package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestResultObjects(t *testing.T) {
	response := func(v string) string { return `[{"parts":[{"functionResponse":{"response":` + v + `}}]}]` }
	ruletest.Run(t, mw.ResultObjects(), ruletest.Gemini, []ruletest.Case{
		{Name: "object", In: response(`{"n":1}`)},
		{Name: "list", In: response(`[1]`), Want: response(`{"output":[1]}`)},
		{Name: "string", In: response(`"x"`), Want: response(`{"output":"x"}`)},
	})
}

func TestResultText(t *testing.T) {
	content := func(v string) string { return `[{"role":"tool","content":` + v + `}]` }
	ruletest.Run(t, mw.ResultText(), ruletest.Chat, []ruletest.Case{
		{Name: "parts", In: content(`[{"type":"text","text":"x"}]`)},
		{Name: "object", In: content(`{"n":1.0}`), Want: content(`"{\"n\":1.0}"`)},
		{Name: "list", In: content(`[1,2]`), Want: content(`"[1,2]"`)},
	})
}
