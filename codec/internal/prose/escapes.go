package prose

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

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
	first, ok := jsonstring.CodeUnit(s)
	if !ok {
		return '\\', 1
	}
	if second, ok := jsonstring.CodeUnit(s[jsonstring.UnitSize:]); ok {
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, 2 * jsonstring.UnitSize
		}
	}
	return first, jsonstring.UnitSize
}
