package responses

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// ForeignReasoning drops the reasoning of the turns that another model wrote, as reported
// by foreign. It also deletes the item ids that were linked to that reasoning.
func ForeignReasoning(foreign func(*chain.Turn) bool) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		shortened := make(map[string]bool) // the old ids of the calls whose results are still to come
		return chain.EachTurn(chain.Assistant|chain.Result, func(t *chain.Turn) {
			if t.Role() == chain.Assistant {
				if foreign(t) {
					dropForeignReasoning(t, shortened)
				}
			} else if id := t.ID(); len(shortened) > 0 && shortened[id.String()] {
				delete(shortened, id.String())
				t.SetID(callPart(id), lostLink)
			}
		})(next)
	}
}

func dropForeignReasoning(t *chain.Turn, shortened map[string]bool) {
	for b := range t.Blocks() {
		switch {
		case b.Kind() == chain.Thinking:
			b.Drop("another model wrote the reasoning; drop it")
		case !t.Transcript().IsSession():
			unlink(b, lostLink)
		case b.Kind() == chain.Text:
			b.SetSignature(phaseOnly(b.Signature()), lostLink)
		case b.Kind() == chain.Call && bytes.ContainsRune(b.ID(), '|'):
			shortened[b.ID().String()] = true
			b.SetID(callPart(b.ID()), lostLink)
		}
	}
	dropIfEmpty(t)
}

// callPart returns the first half of a session's "call_id|item_id".
func callPart(id chain.Value) chain.Value {
	call, _, _ := bytes.Cut(id.Bytes(), []byte("|"))
	return chain.Quote(string(call))
}

// phaseOnly returns the signature of a session's text block without its item id. It keeps the phase,
// which says whether the text was commentary or the final answer.
func phaseOnly(signature chain.Value) chain.Value {
	for _, phase := range []string{`"phase":"commentary"`, `"phase":"final_answer"`} {
		if bytes.Contains(signature.Bytes(), []byte(phase)) {
			return chain.Quote(`{"v":1,` + phase + `}`)
		}
	}
	return nil
}
