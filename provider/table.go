package provider

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/converse"
	"github.com/turnwash/turnwash/mw/responses"
)

// A level says in which modes a target gets a rule.
type level uint8

const (
	never     level = iota
	byDefault       // it helps, but the target is not known to need it
	always          // in minimal mode too: the target refuses what it repairs
)

func must(refused bool) level   { return pick(refused, always, never) }
func should(helpful bool) level { return pick(helpful, byDefault, never) }

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// A row is one rule, and who gets it.
type row struct {
	name, summary string
	scope         chain.Scope
	level         func(*traits) level
	when          func(*chain.Transcript) bool
	build         func(*traits) chain.Middleware
}

const requests, sessions = chain.Requests, chain.Sessions

func everyone(l level) func(*traits) level { return func(*traits) level { return l } }

func fixed(m chain.Middleware) func(*traits) chain.Middleware {
	return func(*traits) chain.Middleware { return m }
}

// table holds every preset. Repairs make new faults, so the order matters: text
// and fields, empty turns, pairing, the order of roles, and ids last.
var table = []row{{
	name: "lone-surrogates", summary: "replace half a surrogate pair with U+FFFD", scope: requests,
	level: everyone(always), build: fixed(mw.LoneSurrogates()),
}, {
	name: "bookkeeping-turns", summary: "leave out OpenClaw's own assistant turns", scope: sessions,
	level: everyone(byDefault), build: fixed(mw.Bookkeeping()),
}, {
	name: "cut-off-reasoning", summary: "drop a turn that ran out of tokens while thinking", scope: sessions,
	level: everyone(byDefault), build: fixed(mw.CutOffReasoning()),
}, {
	name: "malformed-calls", summary: "drop calls that were never streamed to their end", scope: sessions,
	level: everyone(always), build: fixed(mw.MalformedCalls()),
}, {
	name: "foreign-reasoning", summary: "remove what another model signed", scope: requests, when: afterSwitch,
	level: func(t *traits) level { return must(t.knownAPI()) },
	build: func(t *traits) chain.Middleware { return t.foreignReasoning(byOtherModel) },
}, {
	name: "foreign-reasoning", summary: "remove what another model signed", scope: sessions,
	level: func(t *traits) level { return must(t.responses || t.claudeChecks()) },
	build: func(t *traits) chain.Middleware { return t.foreignReasoning(byOtherModel) },
}, {
	name: "signature-encoding", summary: "delete thought signatures that are not base64", scope: requests,
	level: func(t *traits) level { return must(t.gemini || t.openRouterGemini()) },
	build: func(t *traits) chain.Middleware {
		return mw.SignatureEncoding(pick(t.chat, []string{"thoughtSignature", "thought_signature", "extra_content.google.thought_signature"}, nil)...)
	},
}, {
	name: "signature-encoding", summary: "delete thought signatures that are not base64", scope: sessions,
	level: func(t *traits) level { return must(t.gemini || t.openRouterGemini()) },
	build: fixed(mw.SignatureEncoding("thoughtSignature", "thought_signature")),
}, {
	name: "signature-spelling", summary: "move signatures to thinkingSignature", scope: sessions,
	level: func(t *traits) level { return must(t.antigravityClaude()) }, build: fixed(mw.SignatureSpelling()),
}, {
	name: "compacted-thinking", summary: "unsign thinking from before a compaction", when: afterCompaction,
	level: func(t *traits) level { return must(t.signsThinking() && !t.gemini) }, build: fixed(mw.CompactedThinking()),
}, {
	name: "unsigned-thinking", summary: "drop thinking that has no signature", when: holds(0, chain.Thinking),
	level: func(t *traits) level {
		return max(should(t.signsThinking()), must(t.signsThinking() && t.claude || t.openRouterClaude()))
	},
	build: func(t *traits) chain.Middleware { return mw.UnsignedThinking(t.texts.OmittedReasoning) },
}, {
	name: "unusable-reasoning", summary: "drop reasoning that the target cannot take back", scope: requests, when: holds(0, chain.Thinking),
	level: func(t *traits) level { return must(t.responses && t.openAI || t.converseFamily("deepseek.r1")) },
	build: (*traits).unusableReasoning,
}, {
	name: "unusable-reasoning", summary: "drop reasoning that was neither stored nor sent", scope: requests, when: unstored,
	level: func(t *traits) level { return must(t.responses && t.openAI) },
	build: fixed(responses.DropReasoning(isOnlyAnID, "storage is off, and the reasoning is only an id; drop it")),
}, {
	name: "unstored-references", summary: "drop references to items that were not stored", scope: requests, when: unstored,
	level: func(t *traits) level { return must(t.responses && t.openAI) },
	build: fixed(mw.DropBlocks(chain.OtherKind, isReference, "storage is off, so the item that is referred to is gone; drop the reference")),
}, {
	name: "empty-compaction", summary: "drop a compaction block with an empty summary", scope: requests, when: holds(0, chain.Compaction),
	level: func(t *traits) level { return must(t.claudeMessages()) },
	build: fixed(mw.DropBlocks(chain.Compaction, hasEmptyText, "the compaction's summary is empty; drop the block")),
}, {
	name: "fields", summary: "set or delete members that the target is strict about", scope: requests,
	level: func(t *traits) level { return must(len(t.fieldFixes()) > 0) },
	build: func(t *traits) chain.Middleware { return mw.Fields(t.fieldFixes()...) },
}, {
	name: "misplaced-calls", summary: "render calls outside assistant turns as text", scope: requests,
	level: func(t *traits) level { return must(t.anthropic || t.converse || t.gemini) },
	build: func(t *traits) chain.Middleware { return mw.MisplacedCalls(t.texts.toolLabels()) },
}, {
	name: "call-arguments", summary: "give arguments the type that the API takes", scope: requests,
	level: func(t *traits) level {
		return max(should(t.knownAPI()), must(t.anthropic || t.converse || t.gemini || t.openAI || t.parsesArguments()))
	},
	build: func(t *traits) chain.Middleware { return mw.CallArguments(t.argumentForm()) },
}, {
	name: "result-data", summary: "give a result that is raw JSON the type that the API takes", scope: requests, when: holds(0, chain.Data),
	level: func(t *traits) level { return max(should(t.knownAPI()), must(!t.chat && t.knownAPI() || t.openAI)) },
	build: func(t *traits) chain.Middleware {
		return pick(t.gemini || t.converse, mw.ResultObjects, mw.ResultText)()
	},
}, {
	name: "blank-system", summary: "drop empty blocks of the system prompt", scope: requests,
	level: func(t *traits) level { return must(t.claudeMessages() || t.converse) }, build: fixed(mw.BlankSystem("system")),
}, {
	name: "blank-text", summary: "drop blank text blocks",
	level: func(t *traits) level {
		return max(byDefault, must(t.claudeMessages() || t.converse || t.antigravityClaude() || t.chat && t.from("moonshot")))
	},
	build: func(t *traits) chain.Middleware {
		degree := pick(t.anthropic || t.converse, mw.EmptyOrAlone, mw.OnlyEmpty)
		return mw.BlankText(pick(t.minimal, degree, mw.AnyBlank), t.texts.OmittedContent)
	},
}, {
	name: "stream-errors", summary: "fill a turn that failed without content, or drop it if last", scope: sessions,
	level: func(t *traits) level { return must(t.converse) },
	build: func(t *traits) chain.Middleware { return mw.StreamErrors(t.texts.FailedTurn) },
}, {
	name: "empty-turns", summary: "drop or fill turns without content", scope: requests,
	level: func(t *traits) level { return must(t.emptiness().Roles != 0) },
	build: func(t *traits) chain.Middleware { return mw.EmptyTurns(t.emptiness(), t.texts.OmittedContent) },
}, {
	name: "empty-turns", summary: "drop or fill turns without content", scope: sessions,
	level: func(t *traits) level { return must(t.sessionEmptiness().Roles != 0) },
	build: func(t *traits) chain.Middleware { return mw.EmptyTurns(t.sessionEmptiness(), t.texts.OmittedContent) },
}, {
	name: "provenance", summary: "mark user turns that came from another session", scope: sessions,
	level: everyone(byDefault), build: func(t *traits) chain.Middleware { return mw.Provenance(t.texts.Provenance) },
}, {
	name: "pair-tool-calls", summary: "have exactly one result follow each call", scope: requests,
	level: func(t *traits) level { return must(t.knownAPI()) },
	build: func(t *traits) chain.Middleware { return mw.PairToolCalls(t.requestPairing()) },
}, {
	name: "pair-tool-calls", summary: "have exactly one result follow each call", scope: sessions,
	level: func(t *traits) level { return must(t.knownAPI()) },
	build: func(t *traits) chain.Middleware { return mw.PairToolCalls(t.pairing()) },
}, {
	name: "orphan-reasoning", summary: "drop reasoning that no content follows", when: holds(0, chain.Thinking),
	level: func(t *traits) level { return max(should(t.responses), must(t.responses && t.openAI)) },
	build: func(t *traits) chain.Middleware { return responses.OrphanReasoning(t.minimal) },
}, {
	name: "server-tools", summary: "mend calls and results of tools that the provider runs", scope: requests, when: holds(0, chain.ServerCall|chain.ServerResult),
	level: func(t *traits) level { return must(t.anthropic) },
	build: func(t *traits) chain.Middleware { return anthropic.ServerTools(t.texts.ToolOutput) },
}, {
	name: "tools-as-text", summary: "render tool use as text when no tools are declared", scope: requests, when: noToolConfig,
	level: func(t *traits) level { return must(t.converse) },
	build: func(t *traits) chain.Middleware { return mw.ToolsAsText(t.texts.toolLabels()) },
}, {
	name: "call-names", summary: "rewrite tool names that the target refuses", scope: requests,
	level: func(t *traits) level { return must(t.nameStyle() != mw.NameStyle{}) },
	build: func(t *traits) chain.Middleware { return mw.CallNames(t.nameStyle(), t.texts.ToolName) },
}, {
	name: "images", summary: "keep inline images within the limits", when: holds(0, chain.Image),
	level: everyone(always), build: func(t *traits) chain.Middleware { return mw.Images(t.imageLimits(), t.images.cache) },
}, {
	name: "result-images", summary: "move images into a user turn", scope: requests, when: holds(0, chain.Image),
	level: func(t *traits) level { return must(t.chat && t.openAI) },
	build: func(t *traits) chain.Middleware { return mw.ResultImages(t.texts.ToolImages, t.texts.MovedImage) },
}, {
	name: "documents", summary: "give documents valid names, and text beside them", scope: requests, when: holds(0, chain.File),
	level: func(t *traits) level { return must(t.converse) },
	build: func(t *traits) chain.Middleware { return converse.Documents(t.texts.Document) },
}, {
	name: "system-placement", summary: "put system messages where Claude takes them", scope: requests, when: holds(chain.System, 0),
	level: func(t *traits) level { return must(t.claudeMessages()) }, build: fixed(anthropic.SystemPlacement()),
}, {
	name: "late-system", summary: "make user text of system messages that come too late", scope: requests, when: holds(chain.System, 0),
	level: func(t *traits) level {
		return max(should(t.lateSystemAfter() != 0), must(t.lateSystemAfter() != 0 && (!t.selfHosted || t.ownTemplate())))
	},
	build: func(t *traits) chain.Middleware { return mw.LateSystem(t.lateSystemAfter()) },
}, {
	name: "merge-system-turns", summary: "merge adjacent system messages", scope: requests, when: holds(chain.System, 0),
	level: func(t *traits) level { return max(should(t.oneSystem()), must(t.oneSystem() && t.ownTemplate())) },
	build: fixed(mw.MergeTurns(chain.System)),
}, {
	name: "prefill", summary: "mend a request that ends with the assistant", scope: requests,
	level: func(t *traits) level {
		refused := t.claudeChecks() || t.openRouterClaude() || t.chat && t.from("mistral") || t.gemini && t.geminiVersion >= 35
		return max(should(t.anthropic), must(refused))
	},
	build: func(t *traits) chain.Middleware { return mw.Prefill(t.prefillPolicy()) },
}, {
	name: "user-first", summary: "put a user turn before a history that opens with the assistant", scope: requests,
	level: func(t *traits) level {
		refused := t.gemini || t.converseFamily("nova", "llama", "mistral") || t.alternates() && t.ownTemplate()
		return max(should(t.alternates() || t.converse && !t.modelHas("claude", "qwen", "glm", "kimi", "arn:")), must(refused))
	},
	build: func(t *traits) chain.Middleware { return mw.UserFirst(t.texts.Opening, t.gemini && t.minimal) },
}, {
	name: "user-first", summary: "put a user turn before a history that opens with the assistant", scope: sessions,
	level: func(t *traits) level { return must(t.gemini) },
	build: func(t *traits) chain.Middleware { return mw.UserFirst(t.texts.Opening, t.minimal) },
}, {
	name: "reply-after-results", summary: "put an assistant turn between a result and the user", scope: requests,
	level: func(t *traits) level {
		return max(should(t.chat && t.mistral), must(t.converseFamily("llama", "mistral", "writer")))
	},
	build: func(t *traits) chain.Middleware { return mw.ReplyAfterResults(t.texts.Acknowledgement) },
}, {
	name: "blank-text", summary: "drop white space that a moved result has left alone", scope: requests,
	level: func(t *traits) level { return must(t.minimal && (t.claudeMessages() || t.converse)) }, build: fixed(mw.StrandedSpace()),
}, {
	name: "merge-user-turns", summary: "merge adjacent user turns",
	level: func(t *traits) level { return should(t.anthropic) }, build: fixed(mw.MergeTurns(chain.User)),
}, {
	name: "merge-model-turns", summary: "merge adjacent assistant turns",
	level: func(t *traits) level { return should(t.gemini) }, build: fixed(mw.MergeTurns(chain.Assistant)),
}, {
	name: "alternate-roles", summary: "merge adjacent turns of one role", scope: requests,
	level: func(t *traits) level {
		return max(should(t.converse || t.alternates()), must(t.alternates() && t.ownTemplate()))
	},
	build: fixed(mw.MergeTurns(chain.User | chain.Assistant)),
}, {
	name: "gather-results", summary: "put the results of one turn in one message", scope: requests,
	level: func(t *traits) level { return max(should(t.anthropic), must(t.converse || t.gemini)) },
	build: func(t *traits) chain.Middleware {
		return mw.GatherResults(pick(t.gemini || t.minimal, chain.Result, chain.Result|chain.User))
	},
}, {
	name: "separate-text", summary: "keep user text out of a turn of function responses", scope: requests,
	level: func(t *traits) level { return should(t.gemini) }, build: fixed(mw.SeparateText()),
}, {
	name: "thinking-last", summary: "add text to an assistant message that ends in thinking", scope: requests, when: holds(0, chain.Thinking),
	level: func(t *traits) level { return must(t.claudeChecks()) },
	build: func(t *traits) chain.Middleware { return anthropic.ThinkingLast(t.texts.NoReply) },
}, {
	name: "loop-thinking", summary: "turn thinking off for a tool loop that lost its own", scope: requests, when: thinkingEnabled,
	level: func(t *traits) level { return must(t.claudeChecks() && t.claudeVersion < 45) },
	build: func(t *traits) chain.Middleware {
		return anthropic.LoopThinking(pick(t.converse, converseThinking, "thinking"))
	},
}, {
	name: "earlier-reasoning", summary: "drop reasoning from before the tool loop in progress", when: holds(0, chain.Thinking),
	level: func(t *traits) level { return should(t.chat && !t.needsAllReasoning()) },
	build: func(t *traits) chain.Middleware { return mw.EarlierReasoning(t.from("openrouter")) },
}, {
	name: "required-reasoning", summary: "give tool turns the reasoning_content that the target demands", scope: requests, when: thinksWithTools,
	level: func(t *traits) level { return must(t.chat && t.from("deepseek") && t.model != "deepseek-chat") },
	build: func(t *traits) chain.Middleware { return chat.RequiredReasoning(t.texts.Reasoning) },
}, {
	name: "required-reasoning", summary: "give tool turns the reasoning_content that the target demands", scope: requests, when: thinkingNotDisabled,
	level: func(t *traits) level { return must(t.chat && t.from("moonshot")) },
	build: func(t *traits) chain.Middleware { return chat.RequiredReasoning(t.texts.Reasoning) },
}, {
	name: "call-ids", summary: "make call ids fit the target, and unique", scope: requests,
	level: func(t *traits) level { return must(t.requestIDs() != mw.IDStyle{}) },
	build: func(t *traits) chain.Middleware { return mw.CallIDs(t.requestIDs()) },
}, {
	name: "call-ids", summary: "make call ids fit the target, and unique", scope: sessions,
	level: func(t *traits) level { return must(t.sessionIDs() != mw.IDStyle{}) },
	build: func(t *traits) chain.Middleware { return mw.CallIDs(t.sessionIDs()) },
}, {
	name: "drop-call-ids", summary: "delete call ids", scope: requests,
	level: func(t *traits) level { return should(t.refusesCallIDs()) }, build: fixed(mw.DropCallIDs()),
}, {
	name: "item-ids", summary: "delete item ids that the server would refuse", scope: requests,
	level: func(t *traits) level { return must(t.responses && t.openAI) },
	build: func(t *traits) chain.Middleware { return responses.ItemIDs(t.itemIDPolicy()) },
}, {
	name: "dummy-signature", summary: "sign the open tool loop's unsigned steps with Gemini's dummy", scope: requests,
	level: func(t *traits) level {
		return must(t.geminiVersion >= 30 && (t.gemini || t.openRouterGemini() || t.chat && t.from("google", "google-vertex")))
	},
	build: func(t *traits) chain.Middleware {
		return mw.CurrentSignatures(pick(t.openRouterGemini(), chat.DummyDetail(mw.DummySignature), nil))
	},
}, {
	name: "cache-markers", summary: "keep cache markers within their number and order", scope: requests,
	level: func(t *traits) level { return must(t.claudeMessages()) }, build: fixed(anthropic.CacheMarkers(4)),
}}
