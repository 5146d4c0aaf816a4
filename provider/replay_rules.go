package provider

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// replayRules returns the rules that [Replay] runs on the session, which end the history with prompt. Rules
// that the caller placed among the built-in ones are left out unless they are for sessions only: they run
// afterwards on the request, and must not run twice.
func (c *config) replayRules(target Target, prompt string) chain.Chain {
	p := newBuilder(target, c.settings)
	all := chain.New(slices.Concat(p.beforeReplay(), c.builtIn(target).Rules(), p.afterReplay(prompt))...)
	rules := slices.DeleteFunc(c.customized(target, all).Rules()[len(c.first):], func(r chain.Rule) bool {
		return r.Scope != chain.Sessions && r.Name != "replay" && !isBuiltIn(r.Name)
	})
	return chain.New(rules...).Prepend(c.first...)
}

// beforeReplay returns the rules that take out of a session what no request to the target can hold.
func (p *builder) beforeReplay() []chain.Rule {
	foreign := func(b *chain.Block) bool { return byOtherModel(b.Turn()) }
	return []chain.Rule{
		{Name: "foreign-reasoning", Middleware: p.foreignReasoning()},
		{Name: "foreign-reasoning", Middleware: mw.DropBlocks(chain.Thinking, foreign,
			"another model wrote the reasoning; drop it")},
		{Name: "replay", Middleware: mw.DropBlocks(chain.Thinking, isStripped,
			"the provider has refused the reasoning, and the agent no longer sends it; drop it")},
		{Name: "replay", Middleware: noteUnfitMedia(p.Replay, p.texts.CutMedium)},
		{Name: "replay", Middleware: mw.DropBlocks(chain.Compaction, foreign,
			"only another model can read the summary of the earlier conversation; drop it")},
		{Name: "replay", Middleware: mw.DropBlocks(chain.OtherKind, nil, "no API knows the block's type; leave it out")},
		{Name: "replay", Middleware: chain.EachTurn(chain.OtherRole, func(turn *chain.Turn) {
			turn.Drop("no API knows the message's role; leave it out")
		})},
		{Name: "misplaced-calls", Middleware: mw.MisplacedCalls(p.texts.toolLabels())},
	}
}

// afterReplay returns the rules that fit a repaired session into the target's format, and add the prompt.
func (p *builder) afterReplay(prompt string) (rules []chain.Rule) {
	add := func(name string, m chain.Middleware) { rules = append(rules, chain.Rule{Name: name, Middleware: m}) }
	if ids := p.storedIDs(); p.Replay.PortableIDs && (ids.AnyCharacter || ids == mw.IDStyle{}) {
		// A session may store an id as "call_id|item_id". Even a lenient server should not be sent that.
		add("call-ids", mw.CallIDs(mw.IDStyle{
			Punctuation: "_-.:", MaxLength: 40, Numbered: ids.Numbered, PerTurn: ids.PerTurn,
		}))
	}
	add("result-images", mw.ResultMedia(needsUserTurn(p.Replay, chain.File), p.texts.ToolOutput, p.texts.Document))
	add("result-images", mw.ResultMedia(needsUserTurn(p.Replay, chain.Image), p.texts.ToolImages, p.texts.MovedImage))
	if p.Replay.DocumentsApart {
		add("reply-after-results", func(next chain.Stage) chain.Stage {
			return &documentsApart{Stage: next, reply: p.texts.Acknowledgement}
		})
	}
	add("replay", mw.NextPrompt(prompt, p.texts.Continue))
	return rules
}

// isStripped reports whether Claude Code has marked the turn's thinking as no longer to be sent.
func isStripped(b *chain.Block) bool { return b.Turn().Member("thinkingStripped").Is("true") }
