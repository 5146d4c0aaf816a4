package chat

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// RequiredReasoning adds "reasoning_content" to each assistant turn that has calls and lacks the
// member. The value is a copy of the turn's "reasoning", or else texts.Reasoning.
func RequiredReasoning(texts mw.Placeholders) chain.Middleware {
	filler := texts.WithDefaults().Reasoning
	return chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if !t.Has(chain.Call) || t.Member("reasoning_content").Exists() {
			return
		}
		text := t.Member("reasoning")
		if !text.IsString() || text.Empty() {
			text = chain.Quote(filler)
		}
		t.SetMember("reasoning_content", text, "the target needs the reasoning of a tool turn back; supply some")
	})
}
