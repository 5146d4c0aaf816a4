//go:build !amd64 || purego

package mw

import "encoding/binary"

// skipToSurrogate returns how many leading bytes certainly start no surrogate escape.
func skipToSurrogate(body []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	rest := body
	for ; len(rest) >= 8+2; rest = rest[8:] {
		miss := (binary.LittleEndian.Uint64(rest) ^ '\\'*ones) |
			(binary.LittleEndian.Uint64(rest[1:]) ^ 'u'*ones) |
			((binary.LittleEndian.Uint64(rest[2:]) | 0x20*ones) ^ 'd'*ones)
		if (miss-ones)&^miss&highs != 0 {
			break
		}
	}
	return len(body) - len(rest)
}
