package mw

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// isStandIn reports whether a result only stands in for the real one.
func (s *pairer) isStandIn(t *chain.Turn) bool {
	// A stand-in is short, which spares most results a closer look.
	const maxLength, maxWrapping = 256, 64
	b := t.First()
	if b == nil || b != t.Last() {
		return false
	}
	text := b.Text()
	if extra := len(text) - len(s.standIn); extra == 0 || b.Kind() == chain.Data && extra > 0 && extra < maxWrapping {
		if bytes.Contains(text, s.standIn) {
			return true
		}
	}
	if !text.IsString() || len(text) > maxLength {
		return false
	}
	text = text[1 : len(text)-1]
	if s.StandIns != nil {
		return s.StandIns.Match(text)
	}
	return string(text) == "aborted" || bytes.HasPrefix(text, []byte("[openclaw] missing tool result"))
}
