package chat

import (
	"fmt"

	"github.com/turnwash/turnwash/chain"
)

// DummyDetail returns a function for mw.CurrentSignatures. OpenRouter carries Gemini's signatures in
// "reasoning_details". If the turn of a call has no details, the function adds an encrypted one with
// this signature.
func DummyDetail(signature string) func(call *chain.Block) {
	return func(call *chain.Block) { addDetail(call, signature) }
}

func addDetail(call *chain.Block, signature string) {
	t := call.Turn()
	for b := range t.Blocks() {
		if b.Kind() == chain.Thinking && b.Holds(chain.FieldSignature) {
			return
		}
	}
	const layout = `[{"type":"reasoning.encrypted","data":%s,"id":%s,"format":"google-gemini-v1","index":0}]`
	details := fmt.Appendf(nil, layout, []byte(chain.Quote(signature)), []byte(chain.Quote(call.ID().String())))
	t.SetMember("reasoning_details", details, "the step has no thought signature; add the dummy")
}
