package mw

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// SignatureEncoding deletes the members at these paths from each block, unless they are base64. It
// accepts the standard and the URL alphabet, with or without padding. With no paths it checks each
// block's own signature.
func SignatureEncoding(paths ...string) chain.Middleware {
	const reason = "the thought signature is not base64; delete it"
	base64 := newAlphabet("+/-_")
	malformed := func(v chain.Value) bool {
		if v.Empty() {
			return false
		}
		text := bytes.TrimRight(v.Bytes(), "=")
		return !v.IsString() || len(text) == 0 || len(text)%4 == 1 || !base64.allows(text)
	}
	return chain.EachBlock(chain.AnyRole, chain.AnyKind, func(b *chain.Block) {
		if len(paths) == 0 && malformed(b.Signature()) {
			b.SetSignature(nil, reason)
		}
		for _, path := range paths {
			if malformed(b.Member(path)) {
				b.DeleteMember(path, reason)
			}
		}
	})
}
