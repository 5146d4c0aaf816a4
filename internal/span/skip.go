package span

import (
	"fmt"
	"iter"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

// This file is the strict JSON reader. Each skip function returns the index after what it read, or
// the negative number ^i if src[i] is the first invalid byte.

// Prefix returns the length of the strict JSON value that src starts with, or
// the negative number ^i if it goes wrong at src[i].
func Prefix(src []byte) int { return skipValue(src, 0, 0) }

// Check strictly validates the value at src[start], including the contents of its strings.
func Check(src []byte, start int) *codec.SyntaxError {
	if skipValue(src, start, 0) >= 0 {
		return nil
	}
	return diagnose(src, start)
}

// diagnose returns the error for a value at src[start] that a scanner has refused.
func diagnose(src []byte, start int) *codec.SyntaxError {
	end := skipValue(src, start, 0)
	at, cause := ^end, ""
	switch {
	case start == len(src):
		cause = "no JSON: the input is empty"
	case end >= 0:
		at, cause = skipSpace(src, end), "malformed JSON: more follows the end of the value"
	case at >= len(src):
		cause = "malformed JSON: it is cut off"
	case isContainer(src[at]) && depthAt(src[start:at]) >= codec.MaxDepth:
		cause = fmt.Sprintf("JSON is nested deeper than the limit of %d", codec.MaxDepth)
	default:
		cause = fmt.Sprintf("malformed JSON: unexpected %q", src[at:at+1])
	}
	return &codec.SyntaxError{Offset: int64(at), Cause: cause}
}

// depthAt counts the containers that are open at the end of a valid prefix.
func depthAt(prefix []byte) int {
	depth := 0
	for i := 0; i >= 0 && i < len(prefix); i++ {
		switch prefix[i] {
		case '"':
			i = skipString(prefix, i) - 1
			if i < 0 {
				return 0
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return depth
}

func skipValue(src []byte, i, depth int) int {
	switch {
	case i >= len(src):
		return ^i
	case src[i] == '"':
		return skipString(src, i)
	case !isContainer(src[i]):
		return skipScalar(src, i)
	case depth >= codec.MaxDepth:
		return ^i
	}
	isObject, closer := src[i] == '{', closerOf(src[i])
	i = skipSpace(src, i+1)
	if i < len(src) && src[i] == closer {
		return i + 1
	}
	for {
		if isObject {
			i = skipName(src, i)
			if i < 0 {
				return i
			}
		}
		i = skipValue(src, i, depth+1)
		if i < 0 {
			return i
		}
		i = skipSpace(src, i)
		if i < len(src) && src[i] == closer {
			return i + 1
		}
		if i >= len(src) || src[i] != ',' {
			return ^i
		}
		i = skipSpace(src, i+1)
	}
}

// skipName passes over a member's name and its colon.
func skipName(src []byte, i int) int {
	if i >= len(src) || src[i] != '"' {
		return ^i
	}
	i = skipString(src, i)
	if i < 0 {
		return i
	}
	i = skipSpace(src, i)
	if i >= len(src) || src[i] != ':' {
		return ^i
	}
	return skipSpace(src, i+1)
}

func skipString(src []byte, i int) int {
	for i++; ; {
		i = jsonstring.PlainRun(src, i)
		if i >= len(src) || src[i] < ' ' {
			return ^i
		}
		if src[i] == '"' {
			return i + 1
		}
		i = skipEscape(src, i)
		if i < 0 {
			return i
		}
	}
}

func skipEscape(src []byte, i int) int {
	i++
	switch {
	case i < len(src) && shortEscapes[src[i]]:
		return i + 1
	case i >= len(src) || src[i] != 'u':
		return ^i
	}
	for range 4 {
		i++
		if i >= len(src) || !isDigit(src[i]) && (src[i]|0x20)-'a' > 5 {
			return ^i
		}
	}
	return i + 1
}

var shortEscapes = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}

func skipScalar(src []byte, i int) int {
	switch src[i] {
	case 't':
		return skipWord(src, i, "true")
	case 'f':
		return skipWord(src, i, "false")
	case 'n':
		return skipWord(src, i, "null")
	case '-':
		i++
	}
	if i < len(src) && src[i] == '0' {
		i++
	} else {
		i = skipDigits(src, i)
	}
	if i < 0 {
		return i
	}
	if i < len(src) && src[i] == '.' {
		i = skipDigits(src, i+1)
		if i < 0 {
			return i
		}
	}
	if i < len(src) && src[i]|0x20 == 'e' {
		i++
		if i < len(src) && (src[i] == '+' || src[i] == '-') {
			i++
		}
		return skipDigits(src, i)
	}
	return i
}

func skipWord(src []byte, i int, word string) int {
	for j := range len(word) {
		if i+j >= len(src) || src[i+j] != word[j] {
			return ^(i + j)
		}
	}
	return i + len(word)
}

// skipDigits passes over one or more digits.
func skipDigits(src []byte, i int) int {
	start := i
	for i < len(src) && isDigit(src[i]) {
		i++
	}
	if i == start {
		return ^i
	}
	return i
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// Members iterates over the members of a damaged object, up to the first that is malformed or cut
// off. It gives each name and value as JSON.
func Members(src []byte) iter.Seq2[chain.Value, chain.Value] {
	return func(yield func(name, value chain.Value) bool) {
		for i, opener := 0, byte('{'); i < len(src) && src[i] == opener; opener = ',' {
			name := skipSpace(src, i+1)
			value := skipName(src, name)
			if value < 0 {
				return
			}
			end := skipValue(src, value, 1)
			if end < 0 || !yield(src[name:skipString(src, name)], src[value:end]) {
				return
			}
			i = skipSpace(src, end)
		}
	}
}
