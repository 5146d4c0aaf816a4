package chat

import "github.com/turnwash/turnwash/chain"

// RequiredReasoning gives reasoning_content to each assistant turn with calls
// that lacks it: a copy of its "reasoning", or else the filler.
func RequiredReasoning(filler string) chain.Middleware {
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
