package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestSignatureEncoding(t *testing.T) {
	signed := func(v string) string {
		return `[{"role":"model","parts":[{"text":"r","thought_signature":` + v + `}]}]`
	}
	const unsigned = `[{"role":"model","parts":[{"text":"r"}]}]`
	ruletest.Run(t, mw.SignatureEncoding("thoughtSignature", "thought_signature"), ruletest.Gemini, []ruletest.Case{
		{Name: "padded", In: signed(`"a+b\/cw=="`)},
		{Name: "URL alphabet", In: signed(`"a-b_cw"`)},
		{Name: "dummy", In: signed(`"` + mw.DummySignature + `"`)},
		{Name: "JSON", In: signed(`"{\"id\":1}"`), Want: unsigned},
		{Name: "impossible length", In: signed(`"abcde"`), Want: unsigned},
		{Name: "number", In: signed(`1234`), Want: unsigned},
	})
}
