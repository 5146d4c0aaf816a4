package policy

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// A Replay is what turns a session into a request, besides the preset.
type Replay struct {
	// Before and After go around the session's rules.
	Before, After chain.Chain
	// Empty is the body to start from.
	Empty []byte
	// Members are what the API demands besides the history.
	Members []catalog.Member
}

// ForReplay returns the replay for a target, which ends with the prompt.
func ForReplay(t catalog.Target, s Settings, prompt string, modelInURL bool) Replay {
	p := newPlan(t, s)
	foreign := func(b *chain.Block) bool { return byOtherModel(b.Turn()) }
	r := Replay{Empty: []byte(cmp.Or(p.Replay.Envelope, "{}")), Before: chain.New(
		chain.Rule{Name: "foreign-reasoning", Middleware: p.foreignReasoning(byOtherModel)},
		chain.Rule{Name: "foreign-reasoning", Middleware: mw.DropBlocks(chain.Thinking, foreign, "another model wrote the reasoning; drop it")},
		chain.Rule{Name: "replay", Middleware: mw.DropBlocks(chain.Thinking, isStripped, "the provider has refused the reasoning, and the agent no longer sends it; drop it")},
		chain.Rule{Name: "replay", Middleware: noteUnfitMedia(p.Replay, p.texts.CutMedium)},
		chain.Rule{Name: "replay", Middleware: mw.DropBlocks(chain.Compaction, foreign, "only another model can read the summary of the earlier conversation; drop it")},
		chain.Rule{Name: "replay", Middleware: mw.DropBlocks(chain.OtherKind, nil, "no API knows the block's type; leave it out")},
		chain.Rule{Name: "replay", Middleware: chain.EachTurn(chain.OtherRole, func(turn *chain.Turn) {
			turn.Drop("no API knows the message's role; leave it out")
		})},
		chain.Rule{Name: "misplaced-calls", Middleware: mw.MisplacedCalls(p.texts.ToolLabels())},
	)}
	if ids := p.storedIDs(); p.Replay.PortableIDs && (ids.AnyCharacter || ids == mw.IDStyle{}) {
		// No server should be sent a stored "call_id|item_id".
		portable := mw.IDStyle{Punctuation: "_-.:", MaxLength: 40, Numbered: ids.Numbered, PerTurn: ids.PerTurn}
		r.After = r.After.Append(chain.Rule{Name: "call-ids", Middleware: mw.CallIDs(portable)})
	}
	r.After = r.After.Append(
		chain.Rule{Name: "result-images", Middleware: mw.ResultMedia(needsUserTurn(p.Replay, chain.File), p.texts.ToolOutput, p.texts.Document)},
		chain.Rule{Name: "result-images", Middleware: mw.ResultMedia(needsUserTurn(p.Replay, chain.Image), p.texts.ToolImages, p.texts.MovedImage)},
	)
	if p.Replay.DocumentsApart {
		r.After = r.After.Append(chain.Rule{Name: "reply-after-results", Middleware: func(next chain.Stage) chain.Stage {
			return &documentsApart{Stage: next, reply: p.texts.Acknowledgement}
		}})
	}
	r.After = r.After.Append(chain.Rule{Name: "replay", Middleware: mw.NextPrompt(prompt, p.texts.Continue)})

	if p.Replay.Envelope != "" || p.Replay.ModelInBody && !modelInURL {
		r.Members = append(r.Members, catalog.Member{Path: "model", JSON: string(chain.Quote(t.Model))})
	}
	if modelInURL {
		r.Members = append(r.Members, p.Replay.CloudMembers...)
	}
	r.Members = append(r.Members, p.Replay.Members...)
	return r
}

func isStripped(b *chain.Block) bool { return b.Turn().Member("thinkingStripped").Is("true") }
