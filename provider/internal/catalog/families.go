package catalog

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
	"github.com/turnwash/turnwash/mw"
)

const mistralNames = "mistral|mixtral|codestral|pixtral|devstral|ministral|magistral|voxtral"

var (
	noPrefill   = Profile{Prefill: mw.PrefillPolicy{Refuse: func(*chain.Turn) bool { return true }}}
	systemFirst = Profile{NoSystemAfter: chain.AnyRole &^ chain.System}
	oneSystem   = Profile{NoSystemAfter: chain.AnyRole &^ chain.System, OneSystem: true, SystemFirst: true}
	// alternating is the strictest order of roles that a chat template asks for.
	alternating = Profile{
		NoSystemAfter: chain.AnyRole &^ chain.System, OneSystem: true, SystemFirst: true, UserFirst: true, Alternate: true,
		ReplyAfterResults: true, PromptBeforeCalls: true,
	}
)

// openVersion returns the pattern for the version that follows an open model's name, as in "gemma-3-27b". It
// does not mistake the size in "gemma-7b" for a version.
func openVersion(name lazyregexp.Regexp) lazyregexp.Regexp {
	return name + `[-_]?v?(\d\d?)(?:[._p](\d\d?))?(?:[^\db.]|$)`
}

// families lists what each family of models needs, on whichever server it runs.
var families = []*family{{
	name: "claude", ids: `claude|(^|/)(opus|sonnet|haiku)\b`, hosted: true,
	version: `(?:claude|opus|sonnet|haiku)-(?:[a-z]+-)?v?(\d\d?)(?:[-.](\d\d?))?(?:\D|$)`,
	needs: []need{{
		on: anyFormat,
		refuses: Profile{
			Images: Images{MaxSide: 8000, MaxBytes: 5 * mebibyte, Many: 20, ManySide: 2000, MediaTypes: webImages},
		},
	}, {
		on: messages | converse,
		refuses: Profile{
			OwnSignatures: true, PrefixBound: true, SignedThinking: true, TextAfterThinking: true,
			Prefill: mw.PrefillPolicy{Trim: true}, Images: Images{ExactLabel: true, StandardBase64: true},
		},
		waives: Profile{UserFirst: true},
	}, {
		on: messages,
		refuses: Profile{
			NoEmptySystem: true, NoLoneSpace: true, Empty: mw.Emptiness{Roles: speakers | chain.Result},
			Names: mw.NameStyle{MaxLength: 200}, IDs: mw.IDStyle{Punctuation: "_-", MinLength: 1, PerTurn: true},
			SystemAfterUser: true, Prefill: mw.PrefillPolicy{Strip: thinkingOn}, Images: Images{MaxBytes: 10 * mebibyte},
			Replay: Replay{
				Documents: pdfs, Links: secureLinks, LinkedDocuments: true, ToolNames: mw.NameStyle{Plain: true, MaxLength: 128},
			},
			NoEmptyCompaction: true, MostCacheMarkers: 4,
		},
	}, {
		on: converse,
		refuses: Profile{
			IDs:     mw.IDStyle{Punctuation: "_-", PerTurn: true},
			Prefill: mw.PrefillPolicy{Refuse: func(last *chain.Turn) bool { return thinkingOn(last.Transcript()) }},
			Replay:  Replay{DocumentsApart: true}, Images: Images{DocumentsCount: true},
		},
	}, {
		on: gemini,
		refuses: Profile{
			SignedThinking: true, NoEmptyText: true, IDs: wordIDs,
			Pairing: mw.Pairing{InOrder: true}, Images: Images{ExactLabel: true},
			OneSignatureName: true,
		},
		waives: Profile{Pairing: mw.Pairing{OptionalIDs: true}},
	},
		{on: chat | responses, prefers: Profile{JSONArguments: true, IDs: wordIDs}},
		{on: chat, from: version{4, 6}, prefers: noPrefill},
		{on: converse, from: version{4}, refuses: Profile{LargeDocuments: []string{"pdf"}}},
		{on: messages, before: version{4, 5}, refuses: Profile{LoopThinking: "thinking"}},
		{on: converse, before: version{4, 5}, refuses: Profile{LoopThinking: converseThinking}},
		{on: messages | converse, from: version{4, 6}, refuses: noPrefill},
		{on: messages, before: version{4, 8}, refuses: systemFirst},
		{on: messages, before: version{5, 5}, models: `sonnet`, refuses: systemFirst},
	},
}, {
	name: "gemini", ids: `gemini`, hosted: true, version: `gemini-(\d\d?)(?:\.(\d\d?))?(?:\D|$)`,
	needs: []need{
		{refuses: Profile{Images: geminiImages}, prefers: largeImages},
		{on: interactions, refuses: Profile{Images: interactionImages}},
		{
			on: gemini | interactions, from: version{2, 5},
			refuses: Profile{Replay: Replay{Links: secureLinks, LinkedDocuments: true}},
		},
		{
			on: gemini | interactions, from: version{3},
			refuses: Profile{DummySignature: true}, waives: Profile{Replay: Replay{UserImages: true}},
		},
		{on: gemini, from: version{3, 5}, refuses: noPrefill},
		{on: interactions, from: version{3, 5}, prefers: noPrefill},
	},
}, {
	name: "gemma", ids: `gemma`, version: openVersion("gemma"),
	needs: []need{
		{templated: true, before: version{4}, refuses: oneSystem, prefers: Profile{NoToolUse: true}},
		{templated: true, before: version{4}, refuses: Profile{UserFirst: true, Alternate: true}, prefers: alternating},
		{templated: true, before: version{3}, prefers: Profile{NoSystem: true}},
	},
}, {
	name: "gpt", ids: `(^|[/.:])(gpt-?\d|o\d\b|chatgpt|codex-)`, hosted: true, forwardedTo: "openai",
	needs: []need{readsPDFs},
}, {
	name: "gpt-oss", ids: `gpt-oss`,
	needs: []need{
		{on: converse, refuses: Profile{Fixes: []mw.FieldFix{reasoningSignature}}},
		// The chat template silently drops later system messages, and every call of a turn but the first.
		{templated: true, prefers: oneSystem},
		{templated: true, prefers: Profile{OneCall: true}},
	},
}, {
	name: "grok", ids: `grok`, hosted: true,
	needs: []need{{waives: Profile{NoEarlierReasoning: true}}},
}, {
	name: "mistral", ids: mistralNames, forwardedTo: "mistral",
	needs: []need{
		{
			on:      anyFormat,
			prefers: Profile{IDs: mw.IDStyle{MinLength: 9, MaxLength: 9}}, waives: Profile{StoredIDs: storedPairs},
		},
		{on: chat, prefers: Profile{ReplyAfterResults: true}},
		{on: converse, refuses: Profile{UserFirst: true, ReplyAfterResults: true}},
		{templated: true, prefers: alternating}, // only preferred, since a server may use Mistral's laxer tokenizer
	},
}, {
	name: "llama", ids: `(^|[^o])llama`, version: openVersion("llama"),
	needs: []need{
		{on: converse, refuses: Profile{UserFirst: true, ReplyAfterResults: true}},
		{templated: true, from: version{3, 1}, before: version{4}, prefers: Profile{OneCall: true, UserFirst: true}},
	},
}, {
	name: "qwen", ids: `qwen`, version: openVersion("qwen"),
	needs: []need{
		{on: chat, prefers: Profile{Fixes: []mw.FieldFix{emptyCalls}}},
		{on: chat | responses, prefers: Profile{JSONArguments: true}},
		{on: converse, waives: Profile{UserFirst: true}},
		{templated: true, from: version{3, 5}, refuses: oneSystem, prefers: Profile{UserFirst: true}},
		{templated: true, models: `coder`, prefers: oneSystem}, // its template drops later system messages
	},
}, {
	name: "deepseek", ids: `deepseek`, forwardedTo: "deepseek",
	needs: []need{
		{waives: Profile{NoEarlierReasoning: true}},
		{on: converse, models: `deepseek\.r1`, refuses: Profile{NoReasoning: true}},
	},
}, {
	name: "kimi", ids: `kimi`, forwardedTo: "moonshot",
	needs: []need{
		{refuses: Profile{NumberedIDs: true}, waives: Profile{NoEarlierReasoning: true}},
		{on: chat, prefers: Profile{IDs: uniqueIDs}},
		{on: converse, waives: Profile{UserFirst: true}},
	},
}, {
	name: "minimax", ids: `minimax`,
	needs: []need{
		{on: messages, refuses: Profile{PrefixBound: true}, prefers: Profile{SignedThinking: true}},
		{waives: Profile{NoEarlierReasoning: true}},
	},
}, {
	name: "mimo", ids: `mimo`,
	needs: []need{{waives: Profile{NoEarlierReasoning: true}}},
}, {
	name: "glm", ids: `glm`,
	needs: []need{{on: converse, waives: Profile{UserFirst: true}}},
}, {
	name: "nova", ids: `\bnova\b`,
	needs: []need{{on: converse, refuses: Profile{UserFirst: true, LargeDocuments: []string{"pdf", "docx"}}}},
}, {
	name: "palmyra", ids: `writer\.|palmyra`,
	needs: []need{{on: converse, refuses: Profile{ReplyAfterResults: true}}},
}}
