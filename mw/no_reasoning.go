package mw

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// NoReasoning removes the state that only a server can check from the turns and blocks at
// the places that refused picks: reasoning, signatures, the ids of items, and the members
// of a message at the path signedMembers, which may be empty. What could be read in the
// reasoning stays as text after the label, unless the label is empty.
func NoReasoning(refused func(chain.Place) bool, signedMembers, label string) chain.Middleware {
	const reason = "the target may refuse what an earlier answer signed or stored; delete it"
	return chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		if refused(t.Place()) {
			if t.Role() != chain.Assistant && !bytes.Equal(t.Member("id"), t.ID()) {
				t.DeleteMember("id", reason)
			}
			if signedMembers != "" {
				t.Message().DeleteMember(signedMembers, reason)
			}
		}
		kept := "" // some servers give the same reasoning in two members
		for b := range t.Blocks() {
			switch {
			case !refused(b.Place()):
			case b.Kind() != chain.Thinking:
				b.SetSignature(nil, reason)
				if b.Kind()&(chain.Text|chain.Call) != 0 && t.Role() == chain.Assistant && !isOwnMessage(b) {
					b.Message().DeleteMember("id", reason)
				}
			default:
				t.Transcript().CountCut(len(b.Signature()))
				if text := readable(b.Member("")); label != "" && text != "" && text != kept {
					kept = text
					b.ReplaceWithText(label+" "+text, "the target may refuse the reasoning; keep what can be read as text")
				} else {
					dropBlock(b, reason)
				}
			}
		}
	})
}

// isOwnMessage reports whether b is a call whose message's "id" is the id of the call.
func isOwnMessage(b *chain.Block) bool {
	return b.Kind() == chain.Call && b.Member("call_id") == nil && bytes.Equal(b.Message().Member("id"), b.ID())
}
