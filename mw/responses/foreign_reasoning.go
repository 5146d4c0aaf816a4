package responses

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// ForeignReasoning drops the reasoning of the turns that foreign picks, and the
// item ids that depended on it.
//
//go:noinline
func ForeignReasoning(foreign func(*chain.Turn) bool) chain.Middleware {
	const reason = "another model wrote the reasoning; drop it"
	return func(next chain.Stage) chain.Stage {
		stripped := make(map[string]bool)
		return chain.EachTurn(chain.Assistant|chain.Result, func(t *chain.Turn) {
			if t.Role() == chain.Result {
				if id := t.ID(); len(stripped) > 0 && stripped[id.String()] {
					delete(stripped, id.String())
					t.SetID(callPart(id), lostLink)
				}
				return
			}
			if !foreign(t) {
				return
			}
			for b := range t.Blocks() {
				switch {
				case b.Kind() == chain.Thinking:
					b.Drop(reason)
				case !t.Transcript().IsSession():
					unlink(b, lostLink)
				case b.Kind() == chain.Text:
					b.SetSignature(phaseOnly(b.Signature()), lostLink)
				case b.Kind() == chain.Call && bytes.ContainsRune(b.ID(), '|'):
					stripped[b.ID().String()] = true
					b.SetID(callPart(b.ID()), lostLink)
				}
			}
			dropIfEmpty(t)
		})(next)
	}
}

// callPart returns the first half of a session's "call_id|item_id".
func callPart(id chain.Value) chain.Value {
	call, _, _ := bytes.Cut(id.Bytes(), []byte("|"))
	return chain.Quote(string(call))
}

// phaseOnly removes the item id from the signature of a session's text, which
// also says whether the text was commentary or the answer.
func phaseOnly(signature chain.Value) chain.Value {
	for _, phase := range []string{`"phase":"commentary"`, `"phase":"final_answer"`} {
		if bytes.Contains(signature.Bytes(), []byte(phase)) {
			return chain.Quote(`{"v":1,` + phase + `}`)
		}
	}
	return nil
}
