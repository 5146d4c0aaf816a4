package mw

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// unreadable matches the names of members that hold types, ids, signatures or encrypted data.
const unreadable lazyregexp.Regexp = `(?i)^(type|role|status|format|execution|ttl|.*_?(mime|media)_?type|` +
	`(.*_)?id|(?-i:.*Id)|.*signature|(encrypted|redacted).*|fingerprint)$`

// readable returns the strings in any JSON that a person could read, one on each line.
func readable(v chain.Value) string {
	r := proseReader{decoder: json.NewDecoder(bytes.NewReader(v))}
	r.decoder.UseNumber()
	r.read(false)
	return strings.Join(r.lines, "\n")
}

type proseReader struct {
	decoder *json.Decoder
	name    string // of the latest member
	lines   []string
}

// read adds the readable strings of the next value to r.lines, unless skip is set. It reports false
// if there is no further value.
func (r *proseReader) read(skip bool) bool {
	token, err := r.decoder.Token()
	switch text, _ := token.(string); {
	case err != nil, token == json.Delim(']'):
		return false
	case token == json.Delim('['):
		for r.read(skip) {
		}
	case token == json.Delim('{'):
		for name, err := r.decoder.Token(); err == nil && name != json.Delim('}'); name, err = r.decoder.Token() {
			r.name, _ = name.(string)
			r.read(skip || unreadable.MatchString(r.name))
		}
	case !skip && isProse(text) && (r.name != "data" && r.name != "bytes" || hasWords(text)):
		r.lines = append(r.lines, text)
	}
	return true
}

// isProse reports whether text is neither blank nor likely to be base64, which is one word that is
// longer than any real word or link.
func isProse(text string) bool {
	const longestWord = 512
	isList := strings.Contains(text, "\n") && strings.Contains(text, ".") // for example, of file names
	return strings.TrimSpace(text) != "" && (len(text) <= longestWord || isList || hasWords(text))
}

// hasWords reports whether text has a space, or a character outside ASCII, since some scripts are
// written without spaces.
func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
}
