package responses

import "github.com/turnwash/turnwash/chain"

// DropItemIDs deletes the id of each item that says the same without it. Encrypted reasoning stays. Reasoning
// that only the server stores is nothing but its id, so its turn keeps all ids.
func DropItemIDs() chain.Middleware {
	return chain.EachTurn(chain.AnyRole&^chain.OtherRole, dropItemIDs)
}

func dropItemIDs(t *chain.Turn) {
	if t.Role() != chain.Assistant {
		if t.Member("call_id|role") != nil {
			t.DeleteMember("id", badID)
		}
		return
	}
	for b := range t.Blocks() {
		if b.Kind() == chain.Thinking && b.Signature().Blank() && b.Member("content").Empty() {
			return
		}
	}
	for b := range t.Blocks() {
		if b.Kind()&(chain.Thinking|chain.Compaction) != 0 {
			b.DeleteMember("id", badID)
		}
		unlink(b, badID)
	}
}
