// Package jsonstring finds the strings in raw JSON, reads their \u escapes, and writes new ones.
package jsonstring

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"math/bits"
	"strconv"
	"strings"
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

// PlainRun returns the index of the first quote, backslash or control character
// from i on, or len(src). It tests eight bytes at a time.
func PlainRun(src []byte, i int) int {
	for ; i+8 <= len(src); i += 8 {
		if hits := specials(binary.LittleEndian.Uint64(src[i : i+8])); hits != 0 {
			return i + bits.TrailingZeros64(hits)/8
		}
	}
	for i < len(src) && src[i] != '"' && src[i] != '\\' && src[i] >= ' ' {
		i++
	}
	return i
}

// specials sets the high bit of the first byte in word that is a quote, a backslash or a control
// character. It uses the usual subtraction trick for finding a byte below a bound. XOR with 0x02
// turns the quote, 0x22, into 0x20, so one test for "below 0x21" finds both quotes and control
// characters.
func specials(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return (((word ^ 0x02*ones) - 0x21*ones) | ((word ^ '\\'*ones) - ones)) &^ word & highs
}

// Quote returns s as a JSON string. Unlike encoding/json it escapes only what it must, and keeps invalid UTF-8.
// The encoder of sonic does the same, but would link a just-in-time compiler into every program.
func Quote(s string) []byte {
	plain := append(append(append(make([]byte, 0, len(s)+len(`""`)), '"'), s...), '"')
	var out []byte
	for copied, i := 0, 0; ; copied = i + 1 {
		switch i = PlainRun(plain, i+1); {
		case i == len(plain)-1 && out == nil:
			return plain
		case i == len(plain)-1:
			return append(out, plain[copied:]...)
		case out == nil:
			out = make([]byte, 0, len(plain)+len(plain)/8+UnitSize)
		}
		out = append(out, plain[copied:i]...)
		if short := strings.IndexByte("\"\\\n\r\t", plain[i]); short >= 0 {
			out = append(out, '\\', `"\nrt`[short])
		} else {
			out = hex.AppendEncode(append(out, `\u00`...), plain[i:i+1])
		}
	}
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
