package mw

import "github.com/turnwash/turnwash/chain"

// ThoughtFirst moves the text that opens a reply to just after the reply's first thoughts. Signed blocks
// keep their order.
func ThoughtFirst() chain.Middleware { return chain.EachTurn(chain.Assistant, putThoughtFirst) }

func putThoughtFirst(t *chain.Turn) {
	if !t.Has(chain.Thinking) || t.First().Kind() == chain.Thinking {
		return
	}
	var early, rest []*chain.Block
	thought := false
	for b := range t.Blocks() {
		switch isThought := b.Kind() == chain.Thinking; {
		case isThought && rest == nil:
			thought = true
		case thought:
			rest = append(rest, b)
		case b.Kind()&(chain.Text|chain.Image) == 0 || !b.Signature().Blank():
			return
		default:
			early = append(early, b)
		}
	}
	for _, b := range append(early, rest...) {
		t.Take(b, "the reply does not start with its thought; move this after it")
	}
}
