package anthropic

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/whole"
)

// ThinkingLast appends texts.NoReply to an assistant message that ends in thinking. The server joins
// adjacent assistant turns, so only the last of them needs it.
func ThinkingLast(texts mw.Placeholders) chain.Middleware {
	text := texts.WithDefaults().NoReply
	endsInThinking := func(t *chain.Turn) bool {
		last := t.Last()
		return t.Role() == chain.Assistant && last != nil && last.Kind() == chain.Thinking && last.Text() != nil
	}
	return whole.From(endsInThinking, func(turns []*chain.Turn) []*chain.Turn {
		for i, t := range turns {
			goesOn := t.Resumed()
			if i+1 < len(turns) {
				goesOn = turns[i+1].Role() == chain.Assistant && turns[i+1].First() != nil
			}
			if endsInThinking(t) && !goesOn {
				t.AppendText(text, "the assistant message ends in thinking; add text after it")
			}
		}
		return turns
	})
}
