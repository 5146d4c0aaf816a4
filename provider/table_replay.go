package provider

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// aroundReplay adds to a session's rules those that get it ready for another format.
func (t *traits) aroundReplay(rules chain.Chain, prompt string) chain.Chain {
	foreign := func(b *chain.Block) bool { return byOtherModel(b.Turn()) }
	rules = rules.Prepend(
		chain.Rule{Name: "foreign-reasoning", Middleware: t.foreignReasoning(byOtherModel)},
		chain.Rule{Name: "foreign-reasoning", Middleware: mw.DropBlocks(chain.Thinking, foreign, "another model wrote the reasoning; drop it")},
		chain.Rule{Name: "replay", Middleware: mw.DropBlocks(chain.OtherKind, nil, "no API knows the block's type; leave it out")},
		chain.Rule{Name: "replay", Middleware: chain.EachTurn(chain.OtherRole, func(turn *chain.Turn) {
			turn.Drop("no API knows the message's role; leave it out")
		})},
		chain.Rule{Name: "misplaced-calls", Middleware: mw.MisplacedCalls(t.texts.toolLabels())},
	)
	if ids := t.sessionIDs(); t.chat && (ids.AnyCharacter || ids == mw.IDStyle{}) {
		// No server should be sent a stored "call_id|item_id".
		portable := mw.IDStyle{Punctuation: "_-.:", MaxLength: 40, Numbered: ids.Numbered, PerTurn: ids.PerTurn}
		rules = rules.Append(chain.Rule{Name: "call-ids", Middleware: mw.CallIDs(portable)})
	}
	if t.chat || t.gemini && t.geminiVersion < 30 {
		rules = rules.Append(chain.Rule{Name: "result-images", Middleware: mw.ResultImages(t.texts.ToolImages, t.texts.MovedImage)})
	}
	return rules.Append(chain.Rule{Name: "replay", Middleware: mw.NextPrompt(prompt, t.texts.Continue)})
}

// requiredMembers are what the API demands besides the history.
func (t *traits) requiredMembers(model string, modelInURL bool) (members []member) {
	if envelope := t.from("google-gemini-cli", "google-antigravity"); envelope || !modelInURL && !t.gemini && !t.converse {
		members = append(members, member{"model", string(chain.Quote(model))})
	}
	switch {
	case t.anthropic && modelInURL:
		version := pick(t.from("amazon-bedrock"), `"bedrock-2023-05-31"`, `"vertex-2023-10-16"`)
		return append(members, member{"anthropic_version", version}, member{"max_tokens", "4096"})
	case t.anthropic:
		return append(members, member{"max_tokens", "4096"})
	case t.codex:
		return append(members, member{"store", "false"}, member{"stream", "true"}, member{"instructions", `""`})
	default:
		return members
	}
}
