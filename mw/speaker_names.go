package mw

import "github.com/turnwash/turnwash/chain"

// SpeakerNames moves the name of a message's speaker to the start of its text, so that
// the name survives a merge, or a chat template that has no place for it.
func SpeakerNames() chain.Middleware {
	const reason = "the target may have no place for the speaker's name; move it into the text"
	return chain.EachTurn(chain.System|chain.User|chain.Assistant, func(t *chain.Turn) {
		name := t.Member("name")
		if !name.IsString() || !t.Member("role").Exists() { // an item that is a call has its tool's name there
			return
		}
		switch first := t.First(); {
		case name.Blank():
		case first != nil && first.Kind() == chain.Text && first.Signature().Blank():
			first.SetText(chain.Quote(name.String()+": "+first.Text().String()), reason)
		default:
			t.PrependText(name.String()+":", reason)
		}
		t.DeleteMember("name", reason)
	})
}
