package mw

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// unreadable matches the names of members that hold types, ids, signatures or encrypted data.
const unreadable lazyregexp.Regexp = `(?i)^(type|role|status|format|execution|ttl|.*_?(mime|media)_?type|` +
	`(.*_)?id|(?-i:.*Id)|.*signature|(encrypted|redacted).*|fingerprint)$`

// readable returns the strings in any JSON that a person could read, one on each line.
func readable(v chain.Value) string { return (&proseReader{}).text(v) }

// outcome is like readable for the JSON of tool use, of which numbers, flags, a failure and arguments are part too.
func outcome(v chain.Value) string { return (&proseReader{keepsValues: true}).text(v) }

const (
	// valueHolder matches the members whose objects are arguments or results, in which every member may matter.
	valueHolder lazyregexp.Regexp = `^(input|arguments|args|action|operation|json|outcome)$`
	// routine matches a member with its value, as in "index: 0", if those say nothing.
	routine lazyregexp.Regexp = `(?i)^(\w*(index|_at|tokens|number)|\w*id|start|end|thought): |` +
		`^status: (completed|success|in_progress)|error: false$`
)

type proseReader struct {
	decoder     *json.Decoder
	keepsValues bool
	name        string // of the latest member
	lines       []string
}

func (r *proseReader) text(v chain.Value) string {
	r.decoder = json.NewDecoder(bytes.NewReader(v))
	r.decoder.UseNumber()
	r.read(false)
	return strings.Join(r.lines, "\n")
}

// read adds the readable strings of the next value to r.lines, unless skip is set. It reports false
// if there is no further value.
func (r *proseReader) read(skip bool) bool {
	token, err := r.decoder.Token()
	switch text, isString := token.(string); {
	case err != nil, token == json.Delim(']'):
		return false
	case token == json.Delim('['):
		for r.read(skip) {
		}
	case token == json.Delim('{'):
		for name, err := r.decoder.Token(); err == nil && name != json.Delim('}'); name, err = r.decoder.Token() {
			r.name, _ = name.(string)
			r.readMember(skip)
		}
	case skip, token == nil:
	case !isString || r.keepsValues && r.name == "status":
		if line := fmt.Sprint(r.name, ": ", token); r.keepsValues && !routine.MatchString(line) {
			r.lines = append(r.lines, line)
		}
	case isProse(text) && (r.name != "data" && r.name != "bytes" || hasWords(text)):
		r.lines = append(r.lines, text)
	}
	return true
}

func (r *proseReader) readMember(skip bool) {
	var whole json.RawMessage
	switch {
	case skip || !r.keepsValues:
		r.read(skip || unreadable.MatchString(r.name))
	case !valueHolder.MatchString(r.name):
		r.read(r.name != "status" && unreadable.MatchString(r.name))
	case r.decoder.Decode(&whole) == nil && !chain.Value(whole).Empty():
		r.lines = append(r.lines, chain.Value(whole).String())
	}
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
