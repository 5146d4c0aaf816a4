package provider

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/converse"
	"github.com/turnwash/turnwash/mw/responses"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A row is a built-in rule, or a step of recovery. Several rows may share a name.
type row struct {
	name, summary string
	scope         chain.Scope

	// A rule has these.
	wanted  bool              // whether this target gets the rule
	when    catalog.Condition // asked for each transcript; nil means always
	does    chain.Middleware
	stored  bool // it is right for any provider, so [ForStorage] keeps it
	carries bool // it runs only on the input of [Replay], and is all that runs there on a request
	// A rule's changes mend faults if minimal mode has the rule too. tidies denies that, for a rule that
	// follows the caller's budget, or that marks the faults among its changes itself.
	tidies bool
	// stricter is set if the rule does more here than in minimal mode. The rule of minimal mode then runs first,
	// to mend the faults, and this one only tidies.
	stricter bool

	// A step has these. It runs only for a conversation that needs it, once for each use.
	step recovery.Step
	with func(recovery.Use) middleware
}

type (
	middleware = []chain.Middleware
	traits     = recovery.Step
	kinds      = []api.Kind
)

const requests, sessions = chain.Requests, chain.Sessions

// table returns every rule and step, in running order. One repair can cause another fault, so the order
// matters: text and fields, empty turns, pairing, budgets, the order of roles, and ids last.
func (p *builder) table() []row {
	holds, strict := catalog.Holds, p.strict
	limits, cuts := p.limits(), p.cuts()
	mediaFaults := kinds{api.BadAttachment, api.NoMedia, api.AttachmentBytes, api.ImageSide, api.MediaCount}
	return []row{{
		name: "", scope: requests, wanted: p.checksForm && p.format != nil, stored: true, when: p.format.MayBeForeign,
		does: chain.Once(func(tr *chain.Transcript) { tr.Fail(checkForm(tr, p.target.API)) }),
	}, {
		// The first steps come before the caller's own rules, so that those see the text which the steps write.
		name: "no-member", scope: requests, step: traits{NeedsError: true},
		with: func(u recovery.Use) middleware { return middleware{mw.DeleteMembers(u.MembersToDelete, p.texts)} },
	}, {
		name: "stored-results", scope: requests, step: traits{NeedsError: true},
		with: func(u recovery.Use) middleware {
			return middleware{mw.StoredResult(u.Member, strict.ResultTypes[u.In], p.pairing(p.Pairing).Texts)}
		},
	}, {
		name: "no-item-ids", scope: requests, step: traits{Helps: kinds{api.MissingItem}},
		with: fixed(onlyIf(strict.PlainItems, responses.DropItemIDs())...),
	}, {
		name: "no-reasoning", with: p.noReasoning,
		step: traits{Cost: recovery.HiddenState, Takes: recovery.Signed, Helps: kinds{
			api.StaleSignature, api.ForeignSignature, api.Undecryptable, api.MissingItem, api.Reasoning, api.ExpiredState,
		}},
	}, {
		name: "known-blocks", with: p.knownBlocks,
		step: traits{Cost: recovery.Shape, Takes: recovery.Unknown, Alone: true, Helps: kinds{
			api.Type, api.ExpiredState, api.Undecryptable, api.ForeignSignature, api.MissingItem,
		}},
	}, {
		name: "no-summary", with: p.notes(recovery.Summaries),
		step: traits{Cost: recovery.Summary, Takes: recovery.Summaries, Helps: kinds{
			api.Undecryptable, api.ExpiredState, api.ForeignSignature, api.MissingItem, api.Type,
		}},
	}, {
		name: "no-bad-media", with: p.notes(0), step: traits{Cost: recovery.Media, NeedsError: true},
	}, {
		name: "no-latest-image", with: p.notes(recovery.LatestImage),
		step: traits{Cost: recovery.Media, Takes: recovery.LatestImage, Helps: mediaFaults, NeedsError: true},
	}, {
		name: "no-older-images", with: p.noOlderImages,
		step: traits{Cost: recovery.Media, Takes: recovery.OlderImages, Helps: mediaFaults},
	}, {
		name: "no-documents", with: p.notes(recovery.Documents),
		step: traits{Cost: recovery.Media, Takes: recovery.Documents, Helps: mediaFaults},
	}, {
		name: "no-images", with: p.notes(recovery.Images),
		step: traits{Cost: recovery.Media, Takes: recovery.Images, Helps: mediaFaults},
	}, {
		name: "known-members", scope: requests, with: p.knownMembers,
		step: traits{Helps: kinds{api.Member, api.CacheMarkers, api.EmptyContent}, Spares: true},
	}, {
		name: "lower-limit", scope: requests, with: p.lowerLimit, step: traits{Cost: recovery.Setting, NeedsError: true},
	}, {
		name: "plain-schemas", scope: requests, step: traits{Cost: recovery.Setting, NeedsError: true},
		with: func(u recovery.Use) middleware { return middleware{mw.PlainSchemas(catalog.Schemas, u.Member, u.In)} },
	}, {
		name: "shorter-values", with: p.shorterValues, step: traits{Cost: recovery.LongValue, NeedsError: true},
	}, {
		name: "fewer-messages", step: traits{Cost: recovery.Words, NeedsError: true},
		with: func(u recovery.Use) middleware { return middleware{budget.Messages(u.Limit, cuts)} },
	}, {
		name: callersFirst,
	}, {
		name: "missing-role", scope: requests, carries: true, wanted: true, when: hasOtherRole, does: mw.MissingRole(),
	}, {
		name: "replay", scope: requests, carries: true, wanted: true, does: mw.Portable(p.texts),
	}, {
		name: "foreign-reasoning", carries: true, wanted: true, does: p.foreignReasoning(),
	}, {
		name: "foreign-reasoning", carries: true, wanted: true, when: holds(chain.Thinking),
		does: mw.DropBlocks(chain.Thinking, isForeign, "another model wrote the reasoning; drop it"),
	}, {
		name: "replay", scope: sessions, carries: true, wanted: true,
		does: mw.DropBlocks(chain.Thinking, isStripped,
			"the provider has refused the reasoning, and the agent no longer sends it; drop it"),
	}, {
		name: "replay", carries: true, wanted: true, when: holds(chain.Image | chain.File),
		does: noteUnfitMedia(p.Replay, p.texts.CutMedium),
	}, {
		name: "replay", scope: sessions, carries: true, wanted: true,
		does: mw.DropBlocks(chain.Compaction, isForeign,
			"only another model can read the summary of the earlier conversation; drop it"),
	}, {
		name: "replay", scope: sessions, carries: true, wanted: true,
		does: mw.DropBlocks(chain.OtherKind, nil, "no API knows the block's type; leave it out"),
	}, {
		name: "replay", scope: sessions, carries: true, wanted: true,
		does: chain.EachTurn(chain.OtherRole, func(t *chain.Turn) {
			t.Drop("no API knows the message's role; leave it out")
		}),
	}, {
		name: "misplaced-calls", carries: true, wanted: true, does: mw.MisplacedCalls(p.texts),
	}, {
		name: "lone-surrogates", summary: "replace half a surrogate pair with U+FFFD", scope: requests,
		wanted: true, stored: true, does: mw.LoneSurrogates(),
	}, {
		name: "missing-role", summary: "give a role to a message that has none", scope: requests,
		wanted: p.NeedsRoles, when: hasOtherRole, does: mw.MissingRole(),
	}, {
		name: "bookkeeping-turns", summary: "leave out the agent's own assistant turns", scope: sessions,
		wanted: !p.minimal, does: mw.Bookkeeping(),
	}, {
		name: "cut-off-reasoning", summary: "drop a turn that ran out of tokens while thinking", scope: sessions,
		wanted: !p.minimal, does: mw.CutOffReasoning(),
	}, {
		name: "malformed-calls", summary: "drop calls that were never streamed to their end", scope: sessions,
		wanted: true, stored: true, does: mw.MalformedCalls(),
	}, {
		name: "before-fallback", summary: "drop the thinking and calls of a model that declined",
		wanted: p.Fallbacks, when: holds(chain.OtherKind), does: anthropic.BeforeFallback(p.minimal),
	}, {
		name: "foreign-reasoning", summary: "remove what another model signed", scope: requests,
		wanted: p.Paired, when: afterSwitch, does: p.foreignReasoning(),
	}, {
		name: "foreign-reasoning", summary: "remove what another model signed", scope: sessions,
		wanted: p.OwnSignatures, does: p.foreignReasoning(),
	}, {
		name: "signature-encoding", summary: "delete thought signatures that are not base64", scope: requests,
		wanted: p.Base64Signatures, does: mw.SignatureEncoding(p.SignaturePaths...),
	}, {
		name: "signature-encoding", summary: "delete thought signatures that are not base64", scope: sessions,
		wanted: p.Base64Signatures, does: mw.SignatureEncoding("thoughtSignature", "thought_signature"),
	}, {
		name: "signature-spelling", summary: "move signatures to thinkingSignature", scope: sessions,
		wanted: p.OneSignatureName, does: mw.SignatureSpelling(),
	}, {
		name: "compacted-thinking", summary: "unsign thinking from before a compaction",
		wanted: p.PrefixBound, when: afterCompaction, does: mw.CompactedThinking(),
	}, {
		name: "unsigned-thinking", summary: "drop thinking that has no signature",
		wanted: p.SignedThinking, when: holds(chain.Thinking), does: mw.UnsignedThinking(p.texts),
	}, {
		name: "unusable-reasoning", summary: "drop reasoning, which the model does not take back", scope: requests,
		wanted: p.NoReasoning, when: holds(chain.Thinking),
		does: mw.DropBlocks(chain.Thinking, nil, "the model takes no reasoning back; drop it"),
	}, {
		name: "unusable-reasoning", summary: "drop reasoning that another provider made", scope: requests,
		wanted: p.StoredItems, when: holds(chain.Thinking),
		does: responses.DropReasoning(hasContent, "the reasoning has content, so another provider made it; drop it"),
	}, {
		name: "unusable-reasoning", summary: "drop reasoning that was neither stored nor sent", scope: requests,
		wanted: p.StoredItems, when: unstored,
		does: responses.DropReasoning(isOnlyAnID, "storage is off, and the reasoning is only an id; drop it"),
	}, {
		name: "unusable-reasoning", summary: "drop reasoning that stands among the content", scope: requests,
		wanted: p.NoThinkingParts, when: holds(chain.Thinking),
		does: mw.DropBlocks(chain.Thinking, isThinkingPart, "the server takes no reasoning among the content; drop it"),
	}, {
		name: "unusable-reasoning", summary: "drop reasoning that the server cannot read", scope: requests,
		wanted: p.NoEncryptedOnly, when: holds(chain.Thinking),
		does: responses.DropReasoning(lacksContent, "the server cannot read reasoning without content; drop it"),
	}, {
		name: "unstored-references", summary: "drop references to items that were not stored", scope: requests,
		wanted: p.StoredItems, when: unstored,
		does: responses.DropReferences("storage is off, so the item that is referred to is gone; drop the reference"),
	}, {
		name: "unstored-references", summary: "drop references, since the server stores no items", scope: requests,
		wanted: p.PlainItems, does: responses.DropReferences("the server stores no items; drop the reference"),
	}, {
		name: "plain-items", summary: "move tools out of the history", scope: requests,
		wanted: p.PlainItems, does: responses.HoistTools(),
	}, {
		name: "plain-items", summary: "render the items that only OpenAI has as text", scope: requests,
		wanted: p.PlainItems, does: asText(isSpecialItem, p.texts),
	}, {
		name: "plain-items", summary: "render the blocks of server tools and searches as text", scope: requests,
		wanted: p.PlainBlocks, when: holds(chain.ServerCall | chain.ServerResult | chain.File),
		does: asText(isSpecialBlock, p.texts),
	}, {
		name: "plain-items", summary: "give the assistant's messages their type", scope: requests,
		wanted: p.PlainItems, does: responses.TypedMessages(),
	}, {
		name: "empty-compaction", summary: "drop a compaction block with an empty summary", scope: requests,
		wanted: p.NoEmptyCompaction, when: holds(chain.Compaction),
		does: mw.DropBlocks(chain.Compaction, hasEmptyText, "the compaction's summary is empty; drop the block"),
	}, {
		name: "fields", summary: "set or delete members that the target is strict about", scope: requests,
		wanted: len(p.Fixes) > 0, tidies: true, does: mw.Fields(p.fixes()...),
	}, {
		name: "misplaced-calls", summary: "render calls outside assistant turns as text", scope: requests,
		wanted: p.Paired, does: mw.MisplacedCalls(p.texts),
	}, {
		name: "misplaced-calls", summary: "render a list of calls outside assistant turns as text", scope: requests,
		wanted: p.NoStrayCalls, does: chat.MisplacedCalls(p.texts),
	}, {
		name: "call-arguments", summary: "give arguments the type that the API takes", scope: requests,
		wanted: p.ObjectArguments || p.StringArguments || p.JSONArguments, does: mw.CallArguments(p.argumentForm()),
	}, {
		name: "result-data", summary: "serialize a result that is raw JSON", scope: requests,
		wanted: p.ResultText, when: holds(chain.Data), does: mw.ResultText(),
	}, {
		name: "result-data", summary: "wrap a result that is not an object", scope: requests,
		wanted: p.ResultObjects, when: holds(chain.Data), does: mw.ResultObjects(),
	}, {
		name: "blank-system", summary: "drop blank blocks of the system prompt", scope: requests,
		wanted: p.NoEmptySystem || p.NoBlankText, does: mw.BlankSystem(),
	}, {
		name: "blank-text", summary: "drop blank text blocks",
		wanted: p.blankness() != mw.NeverBlank, tidies: !p.minimal, does: mw.BlankText(p.blanks(), p.texts),
	}, {
		name: "stream-errors", summary: "fill a turn that failed without content, or drop it if last", scope: sessions,
		wanted: p.NoFailedTurns, does: mw.StreamErrors(p.texts),
	}, {
		name: "empty-turns", summary: "drop or fill turns without content", scope: requests,
		wanted: p.Empty.Roles != 0, stricter: p.Empty != p.hard.Empty, does: mw.EmptyTurns(p.Empty, p.texts),
	}, {
		name: "empty-turns", summary: "drop or fill turns without content", scope: sessions,
		wanted: p.storedEmptiness().Roles != 0, does: mw.EmptyTurns(p.storedEmptiness(), p.texts),
	}, {
		name: "provenance", summary: "mark user turns that came from another session", scope: sessions,
		wanted: !p.minimal, does: mw.Provenance(p.texts),
	}, {
		name: "no-empty-content", step: traits{Helps: kinds{api.EmptyContent}},
		with: fixed(mw.BlankSystem(), mw.BlankText(mw.Blanks{}, p.texts),
			mw.EmptyTurns(mw.Emptiness{Roles: chain.AnyRole &^ chain.OtherRole, ReasoningOnly: true}, p.texts),
			mw.Fields(strict.Blanks...)),
	}, {
		name: "cut", step: traits{Cost: recovery.Words, NeedsError: true},
		with: func(u recovery.Use) middleware { return middleware{budget.Tokens(u.Limit, cuts)} },
	}, {
		name: "fit-tokens", summary: "cut the oldest parts until the tokens fit",
		wanted: limits.Tokens > 0, does: budget.Tokens(limits.Tokens, cuts),
	}, {
		name: "pair-tool-calls", summary: "have exactly one result follow each call", scope: requests,
		wanted: p.Paired || p.forStorage, stored: true, tidies: !p.minimal,
		does: mw.PairToolCalls(p.requestPairing()),
	}, {
		name: "pair-tool-calls", summary: "have exactly one result follow each call", scope: sessions,
		wanted: p.Paired || p.forStorage, stored: true, does: mw.PairToolCalls(p.pairing(mw.Pairing{})),
	}, {
		name: "clip-results", summary: "cut long results to their head and tail",
		wanted: limits.ResultBytes > 0, does: budget.ClipText(chain.Result, limits.ResultBytes, cuts),
	}, {
		name: "keep-images", summary: "make notes of all but the last images",
		wanted: limits.KeepImages > 0, when: moreImagesThan(limits.KeepImages),
		does: budget.KeepImages(limits.KeepImages, cuts),
	}, {
		name: "fewer-media", step: traits{Cost: recovery.Media, NeedsError: true},
		with: func(u recovery.Use) middleware { return middleware{budget.Media(u.MediaKind(), u.Limit, cuts)} },
	}, {
		name: "media-count", summary: "make notes of the oldest images past the limit",
		wanted: limits.Images > 0, when: moreImagesThan(limits.Images), tidies: limits.Images != p.Limits.Images,
		does: budget.Media(chain.Image, limits.Images, cuts),
	}, {
		name: "media-count", summary: "make notes of the oldest documents past the limit",
		wanted: limits.Documents > 0, when: holds(chain.File), tidies: limits.Documents != p.Limits.Documents,
		does: budget.Media(chain.File, limits.Documents, cuts),
	}, {
		name: "media-count", summary: "make notes of the oldest media past the limit",
		wanted: limits.Media > 0, when: holds(chain.Image | chain.File),
		does: budget.Media(chain.Image|chain.File, limits.Media, cuts),
	}, {
		name: "orphan-reasoning", summary: "drop reasoning that no content follows",
		wanted: p.NoLinkedOrphans || p.NoOrphanReasoning, when: holds(chain.Thinking),
		stricter: p.NoOrphanReasoning != p.hard.NoOrphanReasoning, does: responses.OrphanReasoning(!p.NoOrphanReasoning),
	}, {
		name: "plain-calls", with: p.plainCalls, step: traits{Helps: kinds{api.Pairing, api.Arguments, api.ToolName}},
	}, {
		name: "server-tools", summary: "mend calls and results of tools that the provider runs", scope: requests,
		wanted: p.ServerTools, when: holds(chain.ServerCall | chain.ServerResult),
		does: anthropic.ServerTools(p.texts),
	}, {
		name: "tools-as-text", summary: "render tool use as text where the target takes none", scope: requests,
		wanted: p.NoToolUse || p.DeclaredTools != nil, when: p.refusesToolUse(), does: mw.ToolsAsText(p.texts),
	}, {
		name: "tools-as-text", with: fixed(mw.ToolsAsText(p.texts)), step: traits{Cost: recovery.ToolUse},
	}, {
		name: "split-calls", summary: "give each call a turn of its own", scope: requests,
		wanted: p.OneCall, does: mw.SplitCalls(),
	}, {
		name: "one-call", scope: requests, with: fixed(p.strictPairing(), mw.SplitCalls()),
		step: traits{Cost: recovery.Shape, Helps: kinds{api.ParallelCalls}},
	}, {
		name: "text-apart", scope: requests, with: fixed(onlyIf(strict.TextApart, mw.TextApart())...),
		step: traits{Cost: recovery.Shape, Helps: kinds{api.TextBesideCalls}, Alone: true},
	}, {
		name: "no-call-ids", scope: requests, step: traits{Cost: recovery.Shape, Helps: kinds{api.Member}},
		with: fixed(onlyIf(p.Pairing.OptionalIDs, p.strictPairing(), mw.DropCallIDs())...),
	}, {
		name: "call-names", summary: "rewrite tool names that the target refuses", scope: requests,
		wanted: p.NamedCalls || p.Names != mw.NameStyle{}, does: mw.CallNames(p.Names, p.texts),
	}, {
		name: "images", summary: "keep inline images within the limits",
		wanted: true, when: holds(chain.Image), tidies: true, does: mw.Images(p.imageLimits(), p.imageCache, p.texts),
	}, {
		name: "document-size", summary: "make notes of documents that are too large", scope: requests,
		wanted: p.DocumentBytes > 0, when: holds(chain.File),
		does: converse.DocumentSize(p.DocumentBytes, p.LargeDocuments, p.texts),
	}, {
		name: "smaller-images", with: p.smallerImages, step: traits{NeedsError: true},
	}, {
		name: "fewer-bytes", step: traits{Cost: recovery.Media, NeedsError: true},
		with: func(u recovery.Use) middleware { return middleware{budget.Bytes(u.Limit, cuts)} },
	}, {
		name: "request-size", summary: "make notes of the oldest media while the request is too large", scope: requests,
		wanted: limits.Bytes > 0, when: mayOutgrow(limits.Bytes), tidies: limits.Bytes != p.Limits.Bytes,
		does: budget.Bytes(limits.Bytes, cuts),
	}, {
		name: "user-images", scope: requests, with: fixed(mw.ResultImages(nil, p.texts)),
		step: traits{Cost: recovery.Shape, Helps: kinds{api.ImageRole, api.ContentList}},
	}, {
		name: "result-images", summary: "move images into a user turn", scope: requests,
		wanted: p.Images.FromUserOnly, when: holds(chain.Image),
		does: mw.ResultImages(nil, p.texts),
	}, {
		name: "documents", summary: "give documents valid names, and text beside them", scope: requests,
		wanted: p.NamedDocuments, when: holds(chain.File), does: converse.Documents(p.texts),
	}, {
		name: "no-system", scope: requests, with: fixed(mw.NoSystem()),
		step: traits{Cost: recovery.SystemRole, Helps: kinds{api.SystemMessage}},
	}, {
		name: "system-placement", summary: "put system messages between the user and the assistant", scope: requests,
		wanted: p.SystemAfterUser, when: p.holdsSystem(), does: anthropic.SystemPlacement(),
	}, {
		name: "late-system", summary: "move a lone system message to the start", scope: requests,
		wanted: p.SystemFirst, when: p.holdsSystem(), does: mw.SystemFirst(p.PromptMember),
	}, {
		name: "late-system", summary: "make user text of system messages that come too late", scope: requests,
		wanted: p.NoSystemAfter != 0, when: p.holdsSystem(), does: mw.LateSystem(p.NoSystemAfter),
	}, {
		name: "late-system", summary: "make user text of all system messages", scope: requests,
		wanted: p.NoSystem, does: mw.NoSystem(),
	}, {
		name: "merge-system-turns", summary: "move opening system messages into the system prompt", scope: requests,
		wanted: p.OneSystem && p.PromptMember != "", when: p.hasPrompt, does: mw.LiftSystem(),
	}, {
		name: "merge-system-turns", summary: "merge adjacent system messages", scope: requests,
		wanted: p.OneSystem, when: p.holdsSystem(), does: mw.MergeTurns(chain.System),
	}, {
		name: "alternate-roles", with: p.alternateRoles,
		step: traits{Cost: recovery.Shape, Spares: true, Helps: kinds{
			api.RoleOrder, api.SystemMessage, api.DeveloperRole, api.Prefill, api.Pairing,
		}},
	}, {
		name: "prefill", summary: "mend a request that ends with the assistant", scope: requests,
		wanted: p.Prefill.Strip != nil || p.Prefill.Refuse != nil, when: not(catalog.AsksForSummary),
		does: mw.Prefill(p.Prefill, p.texts),
	}, {
		name: "user-first", summary: "put a user turn before a history that opens with the assistant", scope: requests,
		wanted: p.UserFirst || p.UserBeforeCalls, stricter: p.UserFirst != p.hard.UserFirst,
		does: mw.UserFirst(p.texts, !p.UserFirst),
	}, {
		name: "user-first", summary: "put a user turn before a history that opens with the assistant", scope: sessions,
		wanted: p.UserBeforeCalls, stricter: p.UserFirst != p.hard.UserFirst,
		does: mw.UserFirst(p.texts, !p.UserFirst),
	}, {
		name: "user-first", summary: "put a user turn before a history of nothing but the assistant", scope: requests,
		wanted: p.NoLoneReply && !p.UserFirst, does: mw.LoneReply(p.texts),
	}, {
		name: "reply-after-results", summary: "put an assistant turn between a result and the user", scope: requests,
		wanted: p.ReplyAfterResults, does: mw.ReplyAfterResults(p.texts),
	}, {
		name: "blank-text", summary: "drop white space that a moved result has left alone", scope: requests,
		wanted: p.NoLoneSpace && !p.NoBlankText, does: mw.StrandedSpace(),
	}, {
		name: "prompt-before-calls", summary: "put a user turn between a finished reply and calls", scope: requests,
		wanted: p.PromptBeforeCalls, does: mw.PromptBeforeCalls(p.texts),
	}, {
		name: "merge-user-turns", summary: "merge adjacent user turns",
		wanted: p.MergeUsers, does: mw.MergeTurns(chain.User),
	}, {
		name: "merge-model-turns", summary: "merge adjacent assistant turns",
		wanted: p.MergeReplies, does: mw.MergeTurns(chain.Assistant),
	}, {
		name: "merge-model-turns", summary: "merge the assistant turns that end the history", scope: requests,
		wanted: p.OneLastReply, does: mw.MergeLastReplies(),
	}, {
		name: "alternate-roles", summary: "merge adjacent turns of one role", scope: requests,
		wanted: p.Alternate, does: mw.MergeTurns(chain.User | chain.Assistant),
	}, {
		name: "lost-markers", summary: "move the cache marker of a removed block to the one before", scope: requests,
		wanted: p.CacheMarkers, does: mw.LostMarkers(),
	}, {
		name: "string-content", summary: "make a string of a list of text parts", scope: requests,
		wanted: p.StringContent != 0, does: mw.StringContent(p.StringContent, false),
	}, {
		name: "string-content", scope: requests,
		step: traits{Helps: kinds{api.ContentList, api.EmptyContent}, Spares: true},
		with: func(u recovery.Use) middleware {
			return middleware{mw.StringContent(strict.Strings, u.In == recovery.Sparing), mw.Fields(strict.Nulls...)}
		},
	}, {
		name: "gather-results", summary: "put the results of one turn in one message", scope: requests,
		wanted: p.WithResults != 0, stricter: p.WithResults != p.hard.WithResults, does: mw.GatherResults(p.WithResults),
	}, {
		name: "separate-text", summary: "keep user text out of a turn of function responses", scope: requests,
		wanted: p.ResultsAlone, does: mw.SeparateText(),
	}, {
		name: "thought-first", summary: "start a reply with its thought", scope: requests,
		wanted: p.ThoughtFirst, when: holds(chain.Thinking), does: mw.ThoughtFirst(),
	}, {
		name: "thinking-last", summary: "add text to an assistant message that ends in thinking", scope: requests,
		wanted: p.TextAfterThinking, when: holds(chain.Thinking), does: anthropic.ThinkingLast(p.texts),
	}, {
		name: "loop-thinking", summary: "turn thinking off for a tool loop that lost its own", scope: requests,
		wanted: p.LoopThinking != "", when: catalog.ThinkingEnabled, does: anthropic.LoopThinking(p.LoopThinking),
	}, {
		name: "earlier-reasoning", summary: "drop reasoning from before the tool loop in progress",
		wanted: p.NoEarlierReasoning, when: hasUnwantedReasoning, does: mw.EarlierReasoning(p.KeepSigned),
	}, {
		name: "required-reasoning", summary: "give tool turns the reasoning_content that the target demands", scope: requests,
		wanted: p.ReasoningContent != nil, when: p.ReasoningContent, does: chat.RequiredReasoning(p.texts),
	}, {
		name: "stand-in-reasoning", scope: requests, step: traits{Helps: kinds{api.MissingReasoning}, Alone: true},
		with: fixed(onlyIf(strict.ReasoningContent, chat.RequiredReasoning(p.texts))...),
	}, {
		name: "stand-in-signatures", scope: requests, with: p.standInSignatures,
		step: traits{Cost: recovery.HiddenState, Helps: kinds{api.MissingSignature}, Alone: true},
	}, {
		name: "short-ids", step: traits{Helps: kinds{api.CallID, api.Pairing}},
		with: fixed(mw.CallIDs(mw.IDStyle{MinLength: 9, MaxLength: 9, Optional: p.Pairing.OptionalIDs})),
	}, {
		name: "call-ids", summary: "make call ids fit the target, and unique", scope: requests,
		wanted: p.IDs != mw.IDStyle{} && !p.NoCallIDs, tidies: !p.minimal,
		does: mw.CallIDs(labelledIDs(p.requestIDs(), p.hard.requestIDs())),
	}, {
		name: "call-ids", summary: "make call ids fit the target, and unique", scope: sessions,
		wanted: p.storedIDs() != mw.IDStyle{}, tidies: !p.minimal,
		does: mw.CallIDs(labelledIDs(p.storedIDs(), p.hard.storedIDs())),
	}, {
		name: "drop-call-ids", summary: "delete call ids", scope: requests,
		wanted: p.NoCallIDs, does: mw.DropCallIDs(),
	}, {
		name: "item-ids", summary: "delete item ids that the server would refuse", scope: requests,
		wanted: p.StoredItems, tidies: true, does: responses.ItemIDs(p.itemIDs()),
	}, {
		name: "dummy-signature", summary: "sign the open tool loop's unsigned steps with the dummy", scope: requests,
		wanted: p.DummySignature, does: mw.CurrentSignatures(p.dummySigner()),
	}, {
		name: "cache-markers", summary: "keep cache markers within their number and order", scope: requests,
		wanted: p.MostCacheMarkers > 0, does: anthropic.CacheMarkers(p.MostCacheMarkers),
	}, {
		name: "pair-tool-calls", scope: requests, carries: true, wanted: true, does: mw.PairToolCalls(p.sourcePairing()),
	}, {
		name: "call-ids", scope: requests, carries: true, wanted: p.idlessInput,
		does: mw.CallIDs(mw.IDStyle{AnyCharacter: true, MinLength: 1, PerTurn: true}),
	}, {
		name: "call-ids", scope: sessions, carries: true, wanted: p.portableIDs() != mw.IDStyle{},
		does: mw.CallIDs(p.portableIDs()),
	}, {
		name: "result-images", carries: true, wanted: true, when: holds(chain.File),
		does: mw.ResultImages(needsUserTurn(p.Replay, chain.File),
			Placeholders{ToolImages: p.texts.ToolOutput, MovedImage: p.texts.Document}),
	}, {
		name: "result-images", carries: true, wanted: true, when: holds(chain.Image),
		does: mw.ResultImages(needsUserTurn(p.Replay, chain.Image), p.texts),
	}, {
		name: "reply-after-results", carries: true, wanted: p.Replay.DocumentsApart, when: holds(chain.File),
		does: mw.ReplyBeforeDocuments(p.texts),
	}}
}
