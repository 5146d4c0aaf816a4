package mw

import (
	"bytes"
	"regexp"

	"github.com/turnwash/turnwash/chain"
)

// agentsStandIns are what Codex and OpenClaw write for a call without a result.
var agentsStandIns = regexp.MustCompile(`^(aborted$|\[openclaw\] missing tool result)`)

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
	return text.IsString() && len(text) <= maxLength && s.StandIns.Match(text[1:len(text)-1])
}
