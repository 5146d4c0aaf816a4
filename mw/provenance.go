package mw

import (
	"encoding/json"
	"strings"
	"time"
	"unicode"

	"github.com/turnwash/turnwash/chain"
)

const markerStart, interSession = "[Inter-session message]", "inter_session"

// A Source says where an inter-session turn came from. Any field may be empty.
type Source struct {
	Session string `json:"sourceSessionKey,omitempty"`
	Channel string `json:"sourceChannel,omitempty"`
	Tool    string `json:"sourceTool,omitempty"`
}

func (s Source) marker() string {
	line := markerStart
	fields := [][2]string{{"sourceSession", s.Session}, {"sourceChannel", s.Channel}, {"sourceTool", s.Tool}}
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
	for _, field := range fields {
		// Each value is made into one word, so that it cannot end the line or pose as another field.
		if words := strings.FieldsFunc(field[1], isBreak); len(words) > 0 {
			line += " " + field[0] + "=" + strings.ReplaceAll(strings.Join(words, "_"), "=", "_")
		}
	}
	return line + " isUser=false"
}

// mark puts the marker and the notice at the start of text, and removes the marker that it had.
func (s Source) mark(text, notice string) string {
	marker := s.marker()
	if strings.HasPrefix(text+"\n", marker+"\n") {
		return text
	}
	if at := strings.Index("\n"+text, "\n"+markerStart); at >= 0 {
		_, after, _ := strings.Cut(text[at:], "\n")
		text = text[:at] + strings.TrimPrefix(after, notice+"\n")
	}
	return marker + "\n" + notice + "\n" + text
}

// Provenance starts each user turn that came from another session with a marker
// and texts.Provenance, so that the model does not take it for the user's words.
func Provenance(texts Placeholders) chain.Middleware {
	notice := texts.WithDefaults().Provenance
	return chain.EachTurn(chain.User, func(t *chain.Turn) { markProvenance(t, notice) })
}

func markProvenance(t *chain.Turn, notice string) {
	const reason = "the turn came from another session; mark it so"
	if !t.Member("provenance.kind").Is(interSession) {
		return
	}
	source := Source{
		Session: t.Member("provenance.sourceSessionKey").String(),
		Channel: t.Member("provenance.sourceChannel").String(),
		Tool:    t.Member("provenance.sourceTool").String(),
	}
	for b := range t.BlocksOf(chain.Text) {
		if text := b.Text().String(); source.mark(text, notice) != text {
			b.SetText(chain.Quote(source.mark(text, notice)), reason)
		}
		return
	}
	t.PrependText(source.marker()+"\n"+notice, reason)
}

// InterSessionTurn returns the JSON of a user message that carries text from
// another session, with its marker and its provenance, for a program to store.
func InterSessionTurn(source Source, text string, at time.Time) json.RawMessage {
	type provenance struct {
		Kind string `json:"kind"`
		Source
	}
	text = source.mark(text, Placeholders{}.WithDefaults().Provenance)
	message, _ := json.Marshal(struct { // encoding strings and numbers cannot fail
		Role       string     `json:"role"`
		Content    string     `json:"content"`
		Provenance provenance `json:"provenance"`
		Timestamp  int64      `json:"timestamp"`
	}{"user", text, provenance{interSession, source}, at.UnixMilli()})
	return message
}
