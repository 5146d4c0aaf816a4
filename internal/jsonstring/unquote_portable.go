//go:build !(amd64 || arm64) || go1.28

package jsonstring

import "github.com/bytedance/sonic/unquote"

// appendUnquoted allocates here, because sonic has IntoBytes only where it has assembly.
func appendUnquoted(dst []byte, contents string) (_ []byte, ok bool) {
	text, failure := unquote.String(contents)
	return append(dst, text...), failure == 0
}
