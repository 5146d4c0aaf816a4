package chat

import (
	"fmt"

	"github.com/turnwash/turnwash/chain"
)

// DummyDetail returns a function for mw.CurrentSignatures. It gives the turn of
// a call an encrypted reasoning detail with this signature, which is where
// OpenRouter carries Gemini's, unless the turn has details.
//
//go:noinline
func DummyDetail(signature string) func(call *chain.Block) {
	return func(call *chain.Block) {
		t := call.Turn()
		for b := range t.Blocks() {
			if b.Kind() == chain.Thinking && b.Holds(chain.FieldSignature) {
				return
			}
		}
		details := fmt.Appendf(nil, `[{"type":"reasoning.encrypted","data":%s,"id":%s,"format":"google-gemini-v1","index":0}]`,
			[]byte(chain.Quote(signature)), []byte(chain.Quote(call.ID().String())))
		t.SetMember("reasoning_details", details, "the step has no thought signature; add the dummy")
	}
}
