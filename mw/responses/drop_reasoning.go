package responses

import "github.com/turnwash/turnwash/chain"

// DropReasoning drops the reasoning items that match, and the ids of the items
// that follow them in their turn.
func DropReasoning(match func(*chain.Block) bool, reason string) chain.Middleware {
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) { dropReasoning(t, match, reason) })
}

func dropReasoning(t *chain.Turn, match func(*chain.Block) bool, reason string) {
	if !t.Has(chain.Thinking) {
		return
	}
	unlinked := false
	for b := range t.Blocks() {
		if b.Kind() == chain.Thinking {
			unlinked = match(b)
			if unlinked {
				b.Drop(reason)
			}
		} else if unlinked {
			unlink(b, lostLink)
		}
	}
	dropIfEmpty(t)
}

const lostLink = "the item's reasoning is not sent; delete its id"

func dropIfEmpty(t *chain.Turn) {
	if t.Emptied() {
		t.Drop("nothing is left of the assistant turn; drop it")
	}
}

// unlink deletes the item id of a message or a client call. Other items, such as the calls of tools
// that OpenAI runs itself, need their ids.
func unlink(b *chain.Block, reason string) {
	if b.Kind()&(chain.Text|chain.Call) != 0 || b.Message().Member("role").Exists() {
		b.Message().DeleteMember("id", reason)
	}
}
