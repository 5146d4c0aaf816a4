package mw

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

// LoneSurrogates replaces each half of a UTF-16 surrogate pair that lacks its other half with U+FFFD,
// in every string of a request. Such halves appear when a client cuts text in the middle of an emoji.
func LoneSurrogates() chain.Middleware {
	const reason = "half of a surrogate pair stands alone; replace it with U+FFFD"
	return chain.Once(func(tr *chain.Transcript) {
		body := tr.Input()
		first := skipToSurrogate(body)
		for i := nextLoneEscape(body, first); i >= 0; i = nextLoneEscape(body, i+jsonstring.UnitSize) {
			tr.Overwrite(i, []byte(replacementEscape), reason)
		}
		// Some encoders write a surrogate as if it were a character of UTF-8.
		for i := first; ; i++ {
			n := bytes.IndexByte(body[i:], 0xED)
			i += n
			if n < 0 || i+2 >= len(body) {
				return
			}
			if body[i+1]&0xE0 == 0xA0 && body[i+2]&0xC0 == 0x80 {
				tr.Overwrite(i, []byte("\ufffd"), reason)
			}
		}
	})
}

const replacementEscape = `\ufffd`

// withoutLoneEscapes replaces the lone escaped surrogates in JSON that was itself stored in a string,
// such as the arguments of a call. It does not modify v.
func withoutLoneEscapes(v chain.Value) chain.Value {
	i := nextLoneEscape(v, 0)
	if i >= 0 {
		v = bytes.Clone(v)
	}
	for ; i >= 0; i = nextLoneEscape(v, i+jsonstring.UnitSize) {
		copy(v[i:], replacementEscape)
	}
	return v
}

// nextLoneEscape returns the index of the next escaped surrogate without a partner, or -1.
func nextLoneEscape(body []byte, i int) int {
	for i < len(body) {
		i += skipToSurrogate(body[i:])
		for end := min(i+stride, len(body)); i < end; i++ {
			if body[i] != '\\' || i+2 >= len(body) || body[i+2]|0x20 != 'd' {
				continue
			}
			if first, _ := jsonstring.CodeUnit(body[i:]); utf16.IsSurrogate(first) && startsEscape(body, i) {
				if second, _ := jsonstring.CodeUnit(body[i+jsonstring.UnitSize:]); utf16.DecodeRune(first, second) == '\ufffd' {
					return i
				}
				i += jsonstring.UnitSize // pass the partner's backslash
			}
		}
	}
	return -1
}

// stride is how many positions the assembly tests at a time. After skipToSurrogate stops, that many
// are checked one by one.
const stride = 64

// skipToSurrogatePortable is skipToSurrogate in plain Go. It tests eight positions at a time for
// `\ud`, `\uD` or the byte 0xED. Backslashes are too common in JSON for bytes.IndexByte to be fast.
func skipToSurrogatePortable(body []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	rest := body
	for ; len(rest) >= 8+2; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		escaped := (word ^ '\\'*ones) |
			(binary.LittleEndian.Uint64(rest[1:]) ^ 'u'*ones) |
			((binary.LittleEndian.Uint64(rest[2:]) | 0x20*ones) ^ 'd'*ones)
		raw := word ^ 0xED*ones
		if ((escaped-ones)&^escaped|(raw-ones)&^raw)&highs != 0 { // a zero byte in either word is a match
			break
		}
	}
	return len(body) - len(rest)
}

// startsEscape reports whether the backslash at i is not itself escaped.
func startsEscape(body []byte, i int) bool {
	return (i-len(bytes.TrimRight(body[:i], `\`)))%2 == 0
}
