package catalog

import (
	"regexp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

const mistralNames = "mistral|mixtral|codestral|pixtral|devstral|ministral|magistral|voxtral"

var (
	noPrefill   = Profile{Prefill: mw.PrefillPolicy{Refuse: func(*chain.Turn) bool { return true }}}
	systemFirst = Profile{NoSystemAfter: chain.AnyRole &^ chain.System}
	oneSystem   = Profile{NoSystemAfter: chain.AnyRole &^ chain.System, OneSystem: true}
)

// families has what a model needs wherever it is served.
var families = []family{{
	name: "claude", ids: regexp.MustCompile(`claude`),
	version: regexp.MustCompile(`claude-(?:[a-z]+-)?v?(\d\d?)(?:[-.](\d\d?))?(?:\D|$)`),
	needs: []need{{
		on:      anyFormat,
		refuses: Profile{Images: Images{MaxSide: 8000, MaxBytes: 5 * mebibyte, Many: 20, ManySide: 2000, MediaTypes: webImages}},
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
			NoEmptyCompaction: true, NoEmptySystem: true, NoLoneSpace: true, Empty: mw.Emptiness{Roles: speakers | chain.Result},
			Names: mw.NameStyle{MaxLength: 200}, IDs: mw.IDStyle{Punctuation: "_-", MinLength: 1, PerTurn: true},
			SystemAfterUser: true, Prefill: mw.PrefillPolicy{Strip: thinkingOn}, CacheMarkers: 4, Images: Images{MaxBytes: 10 * mebibyte},
		},
	}, {
		on: converse,
		refuses: Profile{
			IDs:     mw.IDStyle{Punctuation: "_-", PerTurn: true},
			Prefill: mw.PrefillPolicy{Refuse: func(last *chain.Turn) bool { return thinkingOn(last.Transcript()) }},
		},
	}, {
		on: gemini,
		refuses: Profile{
			OneSpelling: true, SignedThinking: true, NoEmptyText: true, IDs: wordIDs,
			Pairing: mw.Pairing{InOrder: true}, Images: Images{ExactLabel: true},
		},
		waives: Profile{Pairing: mw.Pairing{OptionalIDs: true}},
	},
		{on: chat | responses, prefers: Profile{JSONArguments: true}},
		{on: messages, before: version{4, 5}, refuses: Profile{LoopThinking: "thinking"}},
		{on: converse, before: version{4, 5}, refuses: Profile{LoopThinking: converseThinking}},
		{on: messages | converse, from: version{4, 6}, refuses: noPrefill},
		{on: messages, before: version{4, 8}, refuses: systemFirst},
		{on: messages, before: version{5, 5}, models: regexp.MustCompile(`sonnet`), refuses: systemFirst},
	},
}, {
	name: "gemini", ids: regexp.MustCompile(`gemini`), version: regexp.MustCompile(`gemini-(\d\d?)(?:\.(\d\d?))?(?:\D|$)`),
	needs: []need{
		{refuses: Profile{Images: geminiImages}},
		{on: gemini, from: version{3}, refuses: Profile{DummySignature: true}, waives: Profile{Replay: Replay{UserImages: true}}},
		{on: gemini, from: version{3, 5}, refuses: noPrefill},
	},
}, {
	name: "gemma", ids: regexp.MustCompile(`gemma`), version: regexp.MustCompile(`gemma[-_]?(\d)(?:\.(\d))?`),
	needs: []need{
		{on: chat, from: version{3}, before: version{4}, template: Profile{NoSystemAfter: chain.AnyRole &^ chain.System, OneSystem: true, UserFirst: true, Alternate: true}},
	},
}, {
	name: "gpt-oss", ids: regexp.MustCompile(`gpt-oss`),
	needs: []need{{on: converse, refuses: Profile{Fixes: []mw.FieldFix{reasoningSignature}}}},
}, {
	name: "mistral", ids: regexp.MustCompile(mistralNames),
	needs: []need{
		{on: anyFormat, prefers: Profile{IDs: mw.IDStyle{MinLength: 9, MaxLength: 9}}, waives: Profile{StoredIDs: storedPairs}},
		{on: chat, prefers: Profile{ReplyAfterResults: true}},
		{on: converse, refuses: Profile{UserFirst: true, ReplyAfterResults: true}},
	},
}, {
	name: "llama", ids: regexp.MustCompile(`llama`),
	needs: []need{{on: converse, refuses: Profile{UserFirst: true, ReplyAfterResults: true}}},
}, {
	name: "qwen", ids: regexp.MustCompile(`qwen`), version: regexp.MustCompile(`qwen[-_]?(\d)(?:\.(\d\d?))?(?:[^\db]|$)`),
	needs: []need{
		{on: chat, prefers: Profile{Fixes: []mw.FieldFix{emptyCalls}}},
		{on: chat | responses, prefers: Profile{JSONArguments: true}},
		{on: converse, waives: Profile{UserFirst: true}},
		{on: chat, from: version{3, 5}, template: oneSystem},
	},
}, {
	name: "deepseek", ids: regexp.MustCompile(`deepseek`),
	needs: []need{
		{waives: Profile{NoEarlierReasoning: true}},
		{on: converse, models: regexp.MustCompile(`deepseek\.r1`), refuses: Profile{NoReasoning: true}},
	},
}, {
	name: "kimi", ids: regexp.MustCompile(`kimi`),
	needs: []need{
		{refuses: Profile{NumberedIDs: true}, waives: Profile{NoEarlierReasoning: true}},
		{on: chat, prefers: Profile{IDs: uniqueIDs}},
		{on: converse, waives: Profile{UserFirst: true}},
	},
}, {
	name: "minimax", ids: regexp.MustCompile(`minimax`),
	needs: []need{{on: messages, refuses: Profile{PrefixBound: true}, prefers: Profile{SignedThinking: true}}},
}, {
	name: "mimo", ids: regexp.MustCompile(`mimo`),
	needs: []need{{waives: Profile{NoEarlierReasoning: true}}},
}, {
	name: "glm", ids: regexp.MustCompile(`glm`),
	needs: []need{{on: converse, waives: Profile{UserFirst: true}}},
}, {
	name: "nova", ids: regexp.MustCompile(`nova`),
	needs: []need{{on: converse, refuses: Profile{UserFirst: true}}},
}, {
	name: "palmyra", ids: regexp.MustCompile(`writer`),
	needs: []need{{on: converse, refuses: Profile{ReplyAfterResults: true}}},
}}
