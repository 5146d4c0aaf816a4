// Package jsonstring finds the strings in raw JSON, reads their \u escapes, and writes new ones.
package jsonstring

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"math/bits"
	"strconv"
	"unsafe"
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

// AppendQuoted appends text as a JSON string. Unlike encoding/json it escapes only what it must, and keeps invalid
// UTF-8. The encoder of sonic does the same, but would link a just-in-time compiler into every program.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for len(text) > 0 {
		if len(text) >= 8 { // copying a whole word, and then taking back what is special, is faster than a call
			word := binary.LittleEndian.Uint64(text)
			dst = binary.LittleEndian.AppendUint64(dst, word)
			plain := bits.TrailingZeros64(specials(word)) / 8
			if dst, text = dst[:len(dst)-8+plain], text[plain:]; plain == 8 {
				continue
			}
		}
		switch c := text[0]; {
		case shortEscapes[c] != 0:
			dst = append(dst, '\\', shortEscapes[c])
		case c < ' ':
			dst = hex.AppendEncode(append(dst, `\u00`...), text[:1])
		default:
			dst = append(dst, c)
		}
		text = text[1:]
	}
	return append(dst, '"')
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendUnquoted appends the decoded contents of a JSON string, or the contents as they are if an escape is malformed.
func AppendUnquoted(dst, contents []byte) []byte {
	if out, ok := appendUnquoted(dst, unsafe.String(unsafe.SliceData(contents), len(contents))); ok {
		return out
	}
	return append(dst, contents...)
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
