//go:build (amd64 || arm64) && !go1.28 && !purego

package span

import (
	"bytes"

	"github.com/bytedance/sonic/decoder"
)

// fastSkip returns the end of the value at src[i], or a negative number.
func fastSkip(src []byte, i int) int {
	// sonic loads a whole word for true, false and null, even where the input ends first.
	if bytes.ContainsAny(src[max(len(src)-4, i):], "tfn") && src[i] != '"' {
		return -1
	}
	start, end := decoder.Skip(src[i:])
	if start < 0 || end > len(src)-i {
		return -1
	}
	return i + end
}
