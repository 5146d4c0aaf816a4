package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestSignatureSpelling(t *testing.T) {
	spelled := func(name string) string {
		return `[{"role":"assistant","content":[{"type":"thinking","thinking":"x","` + name + `":"c2ln"}]}]`
	}
	ruletest.Run(t, mw.SignatureSpelling(), ruletest.Session, []ruletest.Case{
		{Name: "normal", In: spelled("thinkingSignature")},
		{Name: "signature", In: spelled("signature"), Want: spelled("thinkingSignature")},
		{Name: "snake case", In: spelled("thought_signature"), Want: spelled("thinkingSignature")},
		{Name: "redacted", In: `[{"role":"assistant","content":[{"type":"redacted_thinking","data":"c2ln"}]}]`},
	})
}
