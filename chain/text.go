package chain

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/turnwash/turnwash/internal/jsonstring"
)

// Text returns the text of t, with a line feed between the pieces. It includes the strings of a
// JSON result, but not reasoning or the arguments of calls.
func (t *Turn) Text() string {
	var pieces []string
	for b := range t.Blocks() {
		if b.kind != Call {
			b.EditText(func(text string) string {
				pieces = append(pieces, text)
				return text
			}, "")
		}
	}
	return strings.Join(pieces, "\n")
}

// SetText replaces everything that [Turn.Text] reads by one text. Media, reasoning and calls stay.
func (t *Turn) SetText(text, reason string) {
	if t.Text() == text {
		return
	}
	written := false
	for b := range t.Blocks() {
		switch {
		case b.kind&(Text|Data) == 0 && (b.Origin.Layout.Prose == "" || b.kind&(ServerResult|Compaction) != 0):
		case written:
			b.Drop(reason)
		case b.kind == Text:
			b.SetText(Quote(text), reason)
			written = true
		default:
			b.ReplaceWithText(text, reason)
			written = true
		}
	}
	if !written {
		t.AppendText(text, reason)
	}
}

// EditText is [Block.EditText] for each block of t.
func (t *Turn) EditText(edit func(string) string, reason string) {
	for b := range t.Blocks() {
		b.EditText(edit, reason)
	}
}

// EditText replaces each piece of text in b by what edit returns for it: the string of a text
// block, each string value in a JSON result or a call's arguments, and the text inside blocks such
// as search results. It leaves the names of members alone, and also reasoning, whose signature an
// edit would invalidate. Other text is edited even if it is signed, so check [Block.Signature] first.
// It suits rules that shorten text. To redact, use [EachText], which reaches every string.
func (b *Block) EditText(edit func(string) string, reason string) {
	switch b.kind {
	case Text, Data:
		if edited := editStrings(b.Text(), edit, ""); edited != nil {
			b.SetText(edited, reason)
		}
	case Call:
		if edited := editArguments(b.Arguments(), edit); edited != nil {
			b.SetArguments(edited, reason)
		}
	default:
	}
	for path := range strings.FieldsSeq(b.Origin.Layout.Prose) {
		if edited := editStrings(b.Member(path), edit, nonTextMembers); edited != nil {
			b.SetMember(path, edited, reason)
		}
	}
}

// nonTextMembers lists the quoted names of the members whose strings are not text, in the nested
// blocks of a block such as a search result.
const nonTextMembers = `"type" "data" "url" "media_type" "file_id" "ttl" ` +
	`"encrypted_content" "encrypted_stdout" "error_code"`

// editArguments is editStrings for a call's arguments, which may be JSON inside a string.
func editArguments(v Value, edit func(string) string) Value {
	inner := v.Bytes()
	if !v.IsString() || !json.Valid(inner) {
		return editStrings(v, edit, "")
	}
	if edited := editStrings(inner, edit, ""); edited != nil {
		return Quote(string(edited))
	}
	return nil
}

// editStrings returns v with its string values edited, or nil if none changes. It skips the members
// whose quoted names are in keeps.
func editStrings(v Value, edit func(string) string, keeps string) (edited Value) {
	copied, spared := 0, -1
	for start, end := range jsonstring.Spans(v) {
		if rest, isName := bytes.CutPrefix(bytes.TrimLeft(v[end:], spacing), []byte(":")); isName {
			if keeps != "" && strings.Contains(keeps, string(v[start:end])) {
				spared = len(v) - len(bytes.TrimLeft(rest, spacing))
			}
			continue
		}
		if start == spared {
			continue
		}
		old := v[start:end].String()
		if text := edit(old); text != old {
			edited, copied = append(append(edited, v[copied:start]...), Quote(text)...), end
		}
	}
	if edited == nil {
		return nil
	}
	return append(edited, v[copied:]...)
}

const spacing = " \t\r\n"
