package mw

import (
	"context"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// The lines that OpenClaw puts around runtime context.
const contextBegin, contextEnd = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"

var escapeDelimiters = strings.NewReplacer(
	contextBegin, "[[OPENCLAW_INTERNAL_CONTEXT_BEGIN]]", contextEnd, "[[OPENCLAW_INTERNAL_CONTEXT_END]]")

// RuntimeContext adds information such as the time of day to the last user turn that is sent. It calls
// text with the context of the run, and adds nothing if the answer is blank. The text goes in a block
// of its own, so the user's words are unchanged, and between delimiters that [Display] recognizes.
func RuntimeContext(text func(context.Context) string) chain.Middleware {
	add := func(t *chain.Turn) {
		added := text(t.Transcript().Context())
		block := contextBegin + "\n" + escapeDelimiters.Replace(added) + "\n" + contextEnd
		if strings.TrimSpace(added) != "" && (t.Last() == nil || !t.Last().Text().Is(block)) {
			t.AppendText(block, "the caller has runtime context; add it to the current turn")
		}
	}
	return tail{
		holds:    func(*chain.Turn) bool { return true },
		restarts: func(t *chain.Turn) bool { return t.Role() == chain.User },
		last:     chain.EachTurn(chain.User, add),
	}.wrap
}
