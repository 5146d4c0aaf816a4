//go:build arm64 && !go1.28 && !purego

package span

import (
	"bytes"

	"github.com/bytedance/sonic/decoder"
)

// fastSkip uses sonic to find the end of the value at src[i]. It returns a negative number on
// failure. On arm64, which has no vector scanner, it is what makes the portable scanner fast.
func fastSkip(src []byte, i int) int {
	// For true, false and null, sonic loads four bytes even if the input ends before them. Do not
	// call it if one of those words may start that close to the end.
	if bytes.ContainsAny(src[max(len(src)-4, i):], "tfn") && src[i] != '"' {
		return -1
	}
	start, end := decoder.Skip(src[i:])
	if start < 0 || end > len(src)-i {
		return -1
	}
	return i + end
}
