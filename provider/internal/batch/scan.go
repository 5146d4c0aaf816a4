package batch

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// The functions here look only at brackets, commas and strings, so that one malformed entry does not hide
// the others. Each returns the index after what it read. A bool result says whether the value was complete.

// A span is a range of bytes.
type span struct{ start, end int }

func (s span) in(src []byte) []byte { return src[s.start:s.end:s.end] }

func skipSpace(src []byte, i int) int {
	for i < len(src) && (src[i] == ' ' || src[i] == '\n' || src[i] == '\r' || src[i] == '\t') {
		i++
	}
	return i
}

func isAt(src []byte, i int, c byte) bool { return i < len(src) && src[i] == c }

func skipString(src []byte, i int) int {
	for {
		length := bytes.IndexByte(src[i+1:], '"')
		if length < 0 {
			return len(src)
		}
		i += 1 + length
		backslashes := 0
		for src[i-1-backslashes] == '\\' { // the opening quote keeps the index in range
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

func skipValue(src []byte, start int) (int, bool) {
	depth := 0
	for i := start; i < len(src); i++ {
		switch src[i] {
		case '"':
			i = skipString(src, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i, i > start
			} else if depth == 0 {
				return i + 1, true
			}
		case ',':
			if depth == 0 {
				return i, i > start
			}
		}
	}
	return len(src), false
}

// walk visits the members of the object, or the elements of the array, that starts at src[i] with opener,
// which is '{' or '['. It also visits a last value that is cut off. For an element the name is nil.
func walk(src []byte, i int, opener byte, visit func(name chain.Value, value span)) (int, bool) {
	closer := opener + 2 // '}' and ']' come two after '{' and '[' in ASCII
	if !isAt(src, i, opener) {
		return i, false
	}
	if i = skipSpace(src, i+1); isAt(src, i, closer) {
		return i + 1, true
	}
	for {
		var name chain.Value
		if opener == '{' {
			if !isAt(src, i, '"') {
				return i, false
			}
			end := skipString(src, i)
			if name, i = src[i:end], skipSpace(src, end); !isAt(src, i, ':') {
				return i, false
			}
			i = skipSpace(src, i+1)
		}
		end, whole := skipValue(src, i)
		visit(name, span{i, i + len(bytes.TrimRight(src[i:end], " \t\r\n"))})
		switch i = skipSpace(src, end); {
		case whole && isAt(src, i, closer):
			return i + 1, true
		case !whole || !isAt(src, i, ','):
			return i, false
		}
		i = skipSpace(src, i+1)
	}
}

// member looks in the object that src starts with, as far as that can be read. It returns the value of the
// last member with this name, and how many members have the name.
func member(src []byte, name string) (value span, count int) {
	walk(src, skipSpace(src, 0), '{', func(found chain.Value, at span) {
		if found.Is(name) {
			value, count = at, count+1
		}
	})
	return value, count
}
