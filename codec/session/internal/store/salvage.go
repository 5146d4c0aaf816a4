package store

import (
	"bytes"
	"slices"

	"github.com/turnwash/turnwash/internal/span"
)

// A piece is a part of a damaged line: a whole record, or what is left of one.
type piece struct{ start, end int }

const spacing = " \t\r"

// salvage splits a damaged line into whole records and remains, in linear time. A crash can leave NUL bytes in a file,
// and an agent that resumes after a crash appends its next record directly to the torn one.
func salvage(text []byte, isEntry func([]byte) bool) []piece {
	var pieces []piece
	for start := 0; start < len(text) && len(pieces) <= maxDamage; {
		end := len(text)
		if n := bytes.IndexByte(text[start:], 0); n >= 0 {
			end = start + n
		}
		pieces = appendPieces(pieces, text, trim(text, piece{start, end}), isEntry)
		start = end + 1
	}
	return pieces
}

// appendPieces splits whole records off both ends of p, and appends them in order. What remains between them becomes
// one piece.
func appendPieces(pieces []piece, text []byte, p piece, isEntry func([]byte) bool) []piece {
	for p.start < p.end {
		length := span.Prefix(text[p.start:p.end])
		if length < 0 || !isEntry(text[p.start:p.start+length]) {
			break
		}
		pieces = append(pieces, piece{p.start, p.start + length})
		p = trim(text, piece{p.start + length, p.end})
	}
	tail := len(pieces)
	for p.start < p.end {
		start := p.start + lastObject(text[p.start:p.end])
		if start < p.start || span.Prefix(text[start:p.end]) != p.end-start || !isEntry(text[start:p.end]) {
			pieces = append(pieces, p)
			break
		}
		pieces = append(pieces, piece{start, p.end})
		p = trim(text, piece{p.start, start})
	}
	slices.Reverse(pieces[tail:])
	return pieces
}

func trim(text []byte, p piece) piece {
	p.start = p.end - len(bytes.TrimLeft(text[p.start:p.end], spacing))
	p.end = p.start + len(bytes.TrimRight(text[p.start:p.end], spacing))
	return p
}

// lastObject matches braces backwards, and returns the offset at which the object that ends text starts, or -1.
func lastObject(text []byte) int {
	depth, inString := 0, false
	for i := len(text) - 1; i >= 0; i-- {
		switch c := text[i]; {
		case c == '"':
			if backslashes := i - len(bytes.TrimRight(text[:i], `\`)); backslashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{':
			depth--
			if depth == 0 {
				return i
			}
		}
		if depth <= 0 {
			break
		}
	}
	return -1
}
