// Package jsonstring finds the strings in raw JSON, and reads their \u escapes.
package jsonstring

import (
	"bytes"
	"iter"
	"strconv"
)

// Spans iterates over the start and end of each string in json, member names included. The spans
// include the quotation marks.
func Spans(json []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; ; {
			n := bytes.IndexByte(json[at:], '"')
			if n < 0 {
				return
			}
			start := at + n
			at = ClosingQuote(json, start+1) + 1
			if at > len(json) || !yield(start, at) {
				return
			}
		}
	}
}

// ClosingQuote returns the index of the first quotation mark from start on that is not escaped, or
// len(s).
func ClosingQuote[T string | []byte](s T, start int) int {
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

// UnitSize is the length of a \u escape.
const UnitSize = len(`\u0000`)

// CodeUnit decodes the \u escape that s starts with. It returns zero and false if there is none.
func CodeUnit[T string | []byte](s T) (rune, bool) {
	if len(s) < UnitSize || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(s[2:UnitSize]), 16, 16)
	return rune(unit), err == nil
}

// TrimBOM removes the byte order mark that some editors put at the start of a file.
func TrimBOM(json []byte) []byte { return bytes.TrimPrefix(json, []byte("\ufeff")) }
