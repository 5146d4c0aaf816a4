package mw

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// NoReasoning removes the state that only a server can verify: reasoning, signatures, item ids, and
// the member of each message at the path signedMembers, which may be empty. It changes only the turns
// and blocks at the places for which refused returns true. If label is not empty, the readable part of
// the reasoning is kept as text after the label.
func NoReasoning(refused func(chain.Place) bool, signedMembers, label string) chain.Middleware {
	const reason = "the target may refuse what an earlier answer signed or stored; delete it"
	const reasoningAsText = "the target may refuse the reasoning; keep what can be read as text"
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
				if b.Kind()&(chain.Text|chain.Call) != 0 && t.Role() == chain.Assistant && !idIsCallID(b) {
					b.Message().DeleteMember("id", reason)
				}
			default:
				t.Transcript().CountCut(len(b.Signature()))
				if text := readable(b.Member("")); label != "" && text != "" && text != kept {
					kept = text
					b.ReplaceWithText(label+" "+text, reasoningAsText)
				} else {
					dropBlock(b, reason)
				}
			}
		}
	})
}

// idIsCallID reports whether b is a call whose item uses "id" for the id of the call, so that the
// member must stay.
func idIsCallID(b *chain.Block) bool {
	return b.Kind() == chain.Call && b.Member("call_id") == nil && bytes.Equal(b.Message().Member("id"), b.ID())
}
