package provider

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// afterSwitch reports whether the caller's hints say that another model wrote part of the history.
func afterSwitch(tr *chain.Transcript) bool { return tr.Hints().OtherModel > 0 }

// afterCompaction reports whether the transcript may hold turns from before a compaction.
func afterCompaction(tr *chain.Transcript) bool {
	return tr.IsSession() || tr.Hints().BeforeCompaction > 0
}

func byOtherModel(t *chain.Turn) bool { return t.Facts().OtherModel }

// holdsSystem returns a condition that is false for a transcript without system turns. If an earlier rule
// from outside the table might add one, it returns nil, which means always.
func (p *builder) holdsSystem() catalog.Condition {
	if p.extraRules {
		return nil
	}
	return func(tr *chain.Transcript) bool { return tr.MayHold(chain.System, 0) }
}

func not(c catalog.Condition) catalog.Condition {
	return func(tr *chain.Transcript) bool { return !c(tr) }
}

func hasContent(b *chain.Block) bool { return !b.Member("content").Empty() }

func unstored(tr *chain.Transcript) bool { return tr.Member("store").Is("false") }

func isOnlyAnID(b *chain.Block) bool { return b.Signature().Blank() && !b.Member("id").Empty() }

func lacksContent(b *chain.Block) bool { return !hasContent(b) }

func isThinkingPart(b *chain.Block) bool { return b.Member("type").Is("thinking") }

// isSpecialItem reports whether a Responses item is of a type that only OpenAI knows, such as
// web_search_call. Messages and their parts, reasoning, function calls and their outputs are not special.
func isSpecialItem(o chain.Object) bool {
	switch kind := o.Member("type").Bytes(); string(kind) {
	case "", "message", "reasoning", "function_call", "output_text", "refusal":
		return false
	case "function_call_output":
		return o.Member("call_id").Empty()
	default:
		return !bytes.HasPrefix(kind, []byte("input_"))
	}
}

// isSpecialBlock reports whether an Anthropic block belongs to a server-side tool or is a search result.
func isSpecialBlock(o chain.Object) bool {
	kind := o.Member("type").Bytes()
	return bytes.HasSuffix(kind, []byte("_tool_use")) || bytes.HasSuffix(kind, []byte("_tool_result")) ||
		string(kind) == "search_result"
}

func hasOtherRole(tr *chain.Transcript) bool { return tr.MayHold(chain.OtherRole, 0) }

func hasUnwantedReasoning(tr *chain.Transcript) bool {
	return tr.MayHold(0, chain.Thinking) && !catalog.KeepsReasoning(tr)
}

func (p *builder) hasPrompt(tr *chain.Transcript) bool { return !tr.Member(p.PromptMember).Empty() }

// refusesToolUse returns the condition under which the target refuses calls and results in a history. It
// returns nil, which means always, for a target that never accepts them.
func (p *builder) refusesToolUse() catalog.Condition {
	if p.NoToolUse {
		return nil
	}
	return not(p.DeclaredTools)
}

func moreImagesThan(limit int) catalog.Condition {
	return func(tr *chain.Transcript) bool { return tr.Images() > limit }
}

// mayOutgrow matches a request of more than half the limit, which repairs could push over it.
func mayOutgrow(limit int) catalog.Condition {
	return func(tr *chain.Transcript) bool { return len(tr.Input()) > limit/2 }
}

func hasEmptyText(b *chain.Block) bool { return b.Text().IsString() && b.Text().Empty() }

func isForeign(b *chain.Block) bool { return byOtherModel(b.Turn()) }

// isStripped reports whether the agent no longer sends the turn's thinking.
func isStripped(b *chain.Block) bool { return b.Turn().Facts().Withheld&chain.Thinking != 0 }

// asText renders as text the turns and blocks whose JSON matches.
func asText(matches func(chain.Object) bool, texts Placeholders) chain.Middleware {
	return mw.AsText(
		func(t *chain.Turn) bool { return matches(t.Object()) },
		func(b *chain.Block) bool { return matches(b.Object()) }, texts)
}
