//go:build (amd64 || arm64) && !go1.28

package jsonstring

import (
	"slices"

	"github.com/bytedance/sonic/unquote"
)

func appendUnquoted(dst []byte, contents string) (_ []byte, ok bool) {
	dst = slices.Grow(dst, len(contents))
	text := dst[len(dst):]
	failure := unquote.IntoBytes(contents, &text)
	return dst[:len(dst)+len(text)], failure == 0
}
