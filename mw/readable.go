package mw

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/turnwash/turnwash/chain"
)

// lazyRegexp compiles a pattern on first use, so that start-up does not pay for it.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// unreadable matches the names of members that hold types, ids, signatures or encrypted data.
var unreadable = lazyRegexp(`(?i)^(type|role|status|format|execution|ttl|.*_?(mime|media)_?type|` +
	`(.*_)?id|(?-i:.*Id)|.*signature|(encrypted|redacted).*|fingerprint)$`)

// readable returns the strings in any JSON that a person could read, one on each line.
func readable(v chain.Value) string {
	// The state of an array or object that has been opened says what its next token is.
	type state uint8
	const inArray, atName, atValue state = 0, 1, 2
	var (
		lines   []string
		open    []state
		name    string // of the member being read
		skipped int    // the depth of the unreadable member being skipped, or zero
	)
	decoder := json.NewDecoder(bytes.NewReader(v))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		text, isString := token.(string)
		switch depth := len(open); {
		case token == json.Delim('{'):
			open = append(open, atName)
			continue
		case token == json.Delim('['):
			open = append(open, inArray)
			continue
		case token == json.Delim('}'), token == json.Delim(']'):
			open = open[:depth-1]
		case depth > 0 && open[depth-1] == atName:
			open[depth-1], name = atValue, text
			if skipped == 0 && unreadable().MatchString(text) {
				skipped = depth
			}
			continue
		case isString && skipped == 0 && isProse(text) && (name != "data" && name != "bytes" || hasWords(text)):
			lines = append(lines, text)
		}
		if depth := len(open); depth > 0 && open[depth-1] == atValue {
			open[depth-1] = atName
			if skipped == depth {
				skipped = 0
			}
		}
	}
	return strings.Join(lines, "\n")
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
