package mw

import "github.com/turnwash/turnwash/chain"

// SpeakerNames moves the name of a message's speaker to the start of its text, so that
// the name survives a merge, or a chat template that has no place for it.
func SpeakerNames() chain.Middleware {
	return chain.EachTurn(chain.System|chain.User|chain.Assistant, moveNameIntoText)
}

// speakerOf returns the name of the speaker of t, or nil. An item without a role has no speaker: its
// "name" is that of a tool.
func speakerOf(t *chain.Turn) chain.Value {
	if name := t.Member("name"); name.IsString() && t.Member("role").Exists() {
		return name
	}
	return nil
}

func moveNameIntoText(t *chain.Turn) {
	const reason = "the target may have no place for the speaker's name; move it into the text"
	name := speakerOf(t)
	switch first := t.First(); {
	case name == nil:
		return
	case name.Blank():
	case first != nil && first.Kind() == chain.Text && first.Signature().Blank():
		first.SetText(chain.Quote(name.String()+": "+first.Text().String()), reason)
	default:
		t.PrependText(name.String()+":", reason)
	}
	t.DeleteMember("name", reason)
}
