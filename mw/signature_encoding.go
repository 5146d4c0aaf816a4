package mw

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// SignatureEncoding deletes each block's members at these paths unless they are
// base64, in either alphabet, padded or not.
func SignatureEncoding(paths ...string) chain.Middleware {
	base64 := newAlphabet("+/-_")
	malformed := func(v chain.Value) bool {
		text := bytes.TrimRight(v.Bytes(), "=")
		return !v.Empty() && (!v.IsString() || len(text) == 0 || len(text)%4 == 1 || !base64.spells(text))
	}
	return chain.EachBlock(chain.AnyRole, chain.AnyKind, func(b *chain.Block) {
		for _, path := range paths {
			if malformed(b.Member(path)) {
				b.DeleteMember(path, "the thought signature is not base64; delete it")
			}
		}
	})
}
