package policy

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/responses"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// A Cost is what a step takes away from the conversation.
type Cost uint8

// The costs, the lowest first.
const (
	Nothing Cost = iota
	Shape
	HiddenState
	Media
	ToolUse
	Words
	// OnlyIfNamed is for the steps that need a limit or a name from the error, or add something.
	OnlyIfNamed
)

// A Class is a set of a history's blocks.
type Class uint8

// The classes. The last two are among the images.
const (
	Images    Class = iota + 1
	Documents       // with sound and video
	Signed          // reasoning, and what else only the server can check
	Unknown         // blocks of the server's own tools, or of a type that we do not know
	LatestImage
	OlderImages
)

// A Step is a way to simplify a history, which no target gets until it has refused one.
type Step struct {
	Name string
	Cost Cost
	// Helps are the kinds of error that move the step to the front of a search.
	Helps kinds
	// Takes is set for a step that is about certain blocks, and not the whole conversation.
	Takes Class
	// RequestsOnly is set if the step is about how a request is written, which a session does not store.
	RequestsOnly bool
	// NeedsError is set for a step that does nothing without a limit, a name or a block from a refusal.
	NeedsError bool
	// before is the rule of the preset before which the step runs. If it is empty the step
	// runs first, so that the caller's own rules see the text that it makes.
	before string
	rules  func(*setup) rules
}

type (
	kinds = []api.Kind
	rules = []chain.Middleware
)

// Steps has every step. Those that run before the same rule do so in this order.
var Steps = []Step{{
	Name: "no-member", Cost: OnlyIfNamed, NeedsError: true, RequestsOnly: true,
	rules: func(s *setup) rules { return rules{mw.DeleteMembersFunc(s.member)} },
}, {
	Name: "no-reasoning", Cost: HiddenState, Takes: Signed,
	Helps: kinds{api.StaleSignature, api.ForeignSignature, api.Undecryptable, api.MissingItem, api.Reasoning},
	rules: func(s *setup) rules {
		label := s.texts.Thought
		if s.NoEarlierReasoning { // the target does not want it as text either
			label = ""
		}
		references := responses.DropRefusedReferences(s.coversBlock, "the server may not have the item; drop the reference")
		return rules{s.withoutContainers(), references, mw.NoReasoning(s.covers, s.strict.SignedMembers, label)}
	},
}, {
	Name: "known-blocks", Cost: HiddenState, Takes: Unknown,
	Helps: kinds{api.Type, api.ExpiredState, api.Undecryptable, api.ForeignSignature, api.MissingItem},
	rules: func(s *setup) rules {
		return append(only(s.strict.PlainItems, responses.HoistTools()), mw.PartsAsText(s.coversTurn, s.coversBlock, s.texts.ToolLabels()))
	},
},
	{Name: "no-bad-media", Cost: OnlyIfNamed, NeedsError: true, rules: notes},
	{Name: "no-latest-image", Cost: Media, NeedsError: true, Takes: LatestImage, Helps: mediaFaults, rules: notes},
	{Name: "no-older-images", Cost: Media, Takes: OlderImages, Helps: mediaFaults, rules: func(s *setup) rules {
		if s.Covers == nil {
			return rules{budget.Media(chain.Image, 1, s.cuts())}
		}
		return notes(s)
	}},
	{Name: "no-documents", Cost: Media, Takes: Documents, Helps: mediaFaults, rules: notes},
	{Name: "no-images", Cost: Media, Takes: Images, Helps: mediaFaults, rules: notes},
	{
		Name: "known-members", Cost: Nothing, RequestsOnly: true, Helps: kinds{api.Member, api.CacheMarkers, api.EmptyContent},
		rules: func(s *setup) rules {
			return append(only(s.strict.PlainItems, responses.TypedMessages()), mw.KnownMembers(s.strict.Members))
		},
	}, {
		Name: "shorter-values", Cost: OnlyIfNamed, NeedsError: true,
		rules: func(s *setup) rules {
			roles := map[string]chain.Role{"result": chain.Result, "user": chain.User, "assistant": chain.Assistant}[s.In]
			return append(only(s.In == "call", budget.ClipArguments(s.Limit, s.cuts())), budget.ClipText(roles, s.Limit, s.cuts()))
		},
	}, {
		Name: "fewer-messages", Cost: Words, NeedsError: true,
		rules: func(s *setup) rules { return rules{budget.Messages(s.Limit, s.cuts())} },
	}, {
		Name: "no-empty-content", Cost: Nothing, Helps: kinds{api.EmptyContent}, before: "fit-tokens",
		rules: func(s *setup) rules {
			note, empty := s.texts.OmittedContent, mw.Emptiness{Roles: chain.AnyRole &^ chain.OtherRole, ReasoningOnly: true}
			return rules{mw.BlankSystem("system"), mw.BlankText(mw.AnyBlank, note), mw.EmptyTurns(empty, note), mw.Fields(s.strict.Blanks...)}
		},
	}, {
		Name: "cut", Cost: Words, NeedsError: true, before: "fit-tokens",
		rules: func(s *setup) rules { return rules{budget.Tokens(s.Limit, s.cuts())} },
	}, {
		Name: "fewer-media", Cost: OnlyIfNamed, NeedsError: true, before: "media-count",
		rules: func(s *setup) rules { return rules{budget.Media(MediaKinds[s.In], s.Limit, s.cuts())} },
	}, {
		Name: "plain-calls", Cost: Nothing, Helps: kinds{api.Pairing, api.Arguments, api.ToolName}, before: "server-tools",
		rules: func(s *setup) rules {
			names := mw.CallNames(mw.NameStyle{Plain: true, MaxLength: 64}, s.texts.ToolName)
			return append(only(s.strict.JSONArguments, mw.CallArguments(mw.JSONStringArguments), mw.ResultText()), s.strictPairing(), names)
		},
	}, {
		Name: "tools-as-text", Cost: ToolUse, before: "split-calls",
		rules: func(s *setup) rules { return rules{mw.ToolsAsText(s.texts.ToolLabels())} },
	}, {
		Name: "one-call", Cost: Shape, RequestsOnly: true, Helps: kinds{api.ParallelCalls}, before: "call-names",
		rules: func(s *setup) rules { return rules{s.strictPairing(), mw.SplitCalls()} },
	}, {
		Name: "no-call-ids", Cost: Shape, RequestsOnly: true, Helps: kinds{api.Member}, before: "call-names",
		rules: func(s *setup) rules { return only(s.Pairing.OptionalIDs, s.strictPairing(), mw.DropCallIDs()) },
	}, {
		Name: "smaller-images", Cost: OnlyIfNamed, NeedsError: true, before: "request-size",
		rules: func(s *setup) rules { return rules{s.smallerImages()} },
	}, {
		Name: "fewer-bytes", Cost: OnlyIfNamed, NeedsError: true, before: "request-size",
		rules: func(s *setup) rules { return rules{budget.Bytes(s.Limit, s.cuts())} },
	}, {
		Name: "user-images", Cost: Shape, RequestsOnly: true, Helps: kinds{api.ImageRole, api.ContentList}, before: "result-images",
		rules: func(s *setup) rules { return rules{mw.ResultImages(s.texts.ToolImages, s.texts.MovedImage)} },
	}, {
		Name: "alternate-roles", Cost: Shape, before: "prefill",
		Helps: kinds{api.RoleOrder, api.SystemMessage, api.DeveloperRole, api.Prefill, api.Pairing},
		rules: func(s *setup) rules {
			return append(append(only(s.strict.Roles != nil, mw.SystemFirst(s.PromptMember)), only(s.PromptMember != "", mw.LiftSystem())...),
				mw.Fields(s.strict.Roles...), mw.SpeakerNames(), mw.LateSystem(chain.AnyRole&^chain.System), mw.MergeTurns(chain.System),
				mw.Prefill(mw.PrefillPolicy{Refuse: func(*chain.Turn) bool { return true }, Continue: s.texts.Continue}),
				mw.UserFirst(s.texts.Opening, false), mw.ReplyAfterResults(s.texts.Acknowledgement),
				mw.PromptBeforeCalls(s.texts.Continue), mw.MergeTurns(chain.User|chain.Assistant))
		},
	}, {
		Name: "no-system", Cost: Shape, RequestsOnly: true, Helps: kinds{api.SystemMessage}, before: "system-placement",
		rules: func(*setup) rules { return rules{mw.NoSystem()} },
	}, {
		Name: "string-content", Cost: Nothing, RequestsOnly: true, Helps: kinds{api.ContentList, api.EmptyContent}, before: "gather-results",
		rules: func(s *setup) rules { return rules{mw.StringContent(s.strict.Strings), mw.Fields(s.strict.Nulls...)} },
	}, {
		Name: "stand-in-reasoning", Cost: OnlyIfNamed, RequestsOnly: true, Helps: kinds{api.MissingReasoning}, before: "call-ids",
		rules: func(s *setup) rules {
			return only(s.strict.ReasoningContent, chat.RequiredReasoning(s.texts.Reasoning))
		},
	}, {
		Name: "stand-in-signatures", Cost: OnlyIfNamed, RequestsOnly: true, Helps: kinds{api.MissingSignature}, before: "call-ids",
		rules: func(s *setup) rules {
			thinking := only(s.strict.LoopThinking != "", mw.UnsignedThinking(s.texts.OmittedReasoning), anthropic.LoopThinking(s.strict.LoopThinking))
			return append(thinking, only(s.strict.DummySignature, mw.CurrentSignatures(s.thoughtSigner()))...)
		},
	}, {
		Name: "short-ids", Cost: Nothing, Helps: kinds{api.CallID, api.Pairing}, before: "call-ids",
		rules: func(s *setup) rules {
			return rules{mw.CallIDs(mw.IDStyle{MinLength: 9, MaxLength: 9, Optional: s.Pairing.OptionalIDs})}
		},
	},
}

var (
	mediaFaults = kinds{api.BadMedium, api.NoMedia, api.MediumBytes, api.ImageSide, api.MediaCount}
	// MediaKinds are the values of [Use.In] for the step fewer-media.
	MediaKinds = map[string]chain.Kind{"images": chain.Image, "documents": chain.File, "": chain.Image | chain.File}
)

func notes(s *setup) rules { return rules{mw.ReplaceMedia(s.coversBlock, s.texts.CutMedium)} }

func only(wanted bool, these ...chain.Middleware) rules {
	if !wanted {
		return nil
	}
	return these
}
