package prose

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/turnwash/turnwash/chain"
)

// Strings iterates over the start and end of each string in json, member names included. The spans
// leave out the quotation marks.
func Strings(json string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; ; {
			n := strings.IndexByte(json[at:], '"')
			if n < 0 {
				return
			}
			start := at + n + 1
			end := closingQuote(json, start)
			if end == len(json) || !yield(start, end) {
				return
			}
			at = end + 1
		}
	}
}

// closingQuote returns the index of the first quotation mark from start on that is not
// escaped, or len(s).
func closingQuote(s string, start int) int {
	for i := start; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return len(s)
}

// decode returns the text of a JSON string.
func decode(v chain.Value) string { return unescape(string(v[1 : len(v)-1])) }

// unescape decodes JSON escapes. A malformed escape stays as it is. Unlike in [chain.Value.String],
// the other escapes are still decoded.
func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	out := make([]byte, 0, len(s))
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 {
			return string(append(out, s...))
		}
		r, size := leadingEscape(s[i:])
		out, s = utf8.AppendRune(append(out, s[:i]...), r), s[i+size:]
	}
}

// leadingEscape decodes the escape that s starts with. For a malformed escape it returns the
// backslash alone.
func leadingEscape(s string) (r rune, size int) {
	if len(s) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, s[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	first, ok := codeUnit(s)
	if !ok {
		return '\\', 1
	}
	if second, ok := codeUnit(s[unitSize:]); ok {
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, 2 * unitSize
		}
	}
	return first, unitSize
}

const unitSize = len(`\u0000`)

// codeUnit decodes the \uXXXX escape that s starts with, if there is one.
func codeUnit(s string) (rune, bool) {
	if len(s) < unitSize || !strings.HasPrefix(s, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:unitSize], 16, 16)
	return rune(unit), err == nil
}
