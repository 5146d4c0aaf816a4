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
	return func(next chain.Stage) chain.Stage { return &runtimeContext{next: next, text: text} }
}

type runtimeContext struct {
	next chain.Stage
	text func(context.Context) string
	held chain.Queue // from the latest user turn on
}

func (s *runtimeContext) ServeTurn(t *chain.Turn) error {
	if t.Role() == chain.User {
		if err := s.held.Flush(s.next, nil); err != nil {
			return err
		}
	} else if s.held.Len() == 0 {
		return s.next.ServeTurn(t)
	}
	s.held.Push(t)
	return nil
}

func (s *runtimeContext) End() error {
	return s.held.End(s.next, s.add)
}

func (s *runtimeContext) add(t *chain.Turn) {
	if t.Role() != chain.User {
		return
	}
	text := s.text(t.Transcript().Context())
	block := contextBegin + "\n" + escapeDelimiters.Replace(text) + "\n" + contextEnd
	if strings.TrimSpace(text) != "" && (t.Last() == nil || !t.Last().Text().Is(block)) {
		t.AppendText(block, "the caller has runtime context; add it to the current turn")
	}
}
