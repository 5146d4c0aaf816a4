package provider

import (
	"strings"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/responses"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

type (
	kinds      = []api.Kind
	middleware = []chain.Middleware
)

// steps returns every step of recovery; [recovery.Step] explains the fields. Steps that run before the
// same rule run in the order of this table.
func (p *builder) steps(strict *catalog.Strict) recovery.Steps {
	mediaFaults := kinds{api.BadAttachment, api.NoMedia, api.AttachmentBytes, api.ImageSide, api.MediaCount}
	labels, cuts := p.texts.toolLabels(), p.cuts()
	replaceWithNotes := func(class recovery.Class) func(recovery.Use) middleware {
		return func(u recovery.Use) middleware {
			return middleware{mw.ReplaceMedia(u.BlockFilter(class), p.texts.CutMedium)}
		}
	}
	return recovery.Steps{{
		Name: "no-member", Cost: recovery.OnlyIfNamed, NeedsError: true, RequestsOnly: true,
		Rules: func(u recovery.Use) middleware { return middleware{mw.DeleteMembersFunc(u.MembersToDelete)} },
	}, {
		Name: "no-reasoning", Cost: recovery.HiddenState, Takes: recovery.Signed,
		Helps: kinds{api.StaleSignature, api.ForeignSignature, api.Undecryptable, api.MissingItem, api.Reasoning},
		Rules: func(u recovery.Use) middleware {
			const reason = "the server may not have the item; drop the reference"
			label := p.texts.Thought
			if p.NoEarlierReasoning { // the target does not want old reasoning as text either
				label = ""
			}
			references := responses.DropRefusedReferences(u.BlockFilter(recovery.Signed), reason)
			return middleware{newContainers(u), references, mw.NoReasoning(u.CoversPlace, strict.SignedMembers, label)}
		},
	}, {
		Name: "known-blocks", Cost: recovery.HiddenState, Takes: recovery.Unknown,
		Helps: kinds{api.Type, api.ExpiredState, api.Undecryptable, api.ForeignSignature, api.MissingItem},
		Rules: func(u recovery.Use) middleware {
			asText := mw.PartsAsText(u.CoversUnknownTurn, u.BlockFilter(recovery.Unknown), labels)
			return append(onlyIf(strict.PlainItems, responses.HoistTools()), asText)
		},
	}, {
		Name: "no-bad-media", Cost: recovery.OnlyIfNamed, NeedsError: true, Rules: replaceWithNotes(0),
	}, {
		Name: "no-latest-image", Cost: recovery.Media, NeedsError: true, Takes: recovery.LatestImage, Helps: mediaFaults,
		Rules: replaceWithNotes(recovery.LatestImage),
	}, {
		Name: "no-older-images", Cost: recovery.Media, Takes: recovery.OlderImages, Helps: mediaFaults,
		Rules: func(u recovery.Use) middleware {
			if u.Covers == nil {
				return middleware{budget.Media(chain.Image, 1, cuts)}
			}
			return replaceWithNotes(recovery.OlderImages)(u)
		},
	}, {
		Name: "no-documents", Cost: recovery.Media, Takes: recovery.Documents, Helps: mediaFaults,
		Rules: replaceWithNotes(recovery.Documents),
	}, {
		Name: "no-images", Cost: recovery.Media, Takes: recovery.Images, Helps: mediaFaults,
		Rules: replaceWithNotes(recovery.Images),
	}, {
		Name: "known-members", Cost: recovery.Nothing, RequestsOnly: true,
		Helps: kinds{api.Member, api.CacheMarkers, api.EmptyContent},
		Rules: func(recovery.Use) middleware {
			return append(onlyIf(strict.PlainItems, responses.TypedMessages()), mw.KnownMembers(strict.Members))
		},
	}, {
		Name: "shorter-values", Cost: recovery.OnlyIfNamed, NeedsError: true,
		Rules: func(u recovery.Use) middleware {
			roles := map[string]chain.Role{"result": chain.Result, "user": chain.User, "assistant": chain.Assistant}[u.In]
			return append(onlyIf(u.In == "call", budget.ClipArguments(u.Limit, cuts)), budget.ClipText(roles, u.Limit, cuts))
		},
	}, {
		Name: "fewer-messages", Cost: recovery.Words, NeedsError: true,
		Rules: func(u recovery.Use) middleware { return middleware{budget.Messages(u.Limit, cuts)} },
	}, {
		Name: "no-empty-content", Cost: recovery.Nothing, Helps: kinds{api.EmptyContent}, Before: "fit-tokens",
		Rules: fixed(mw.BlankSystem(), mw.BlankText(mw.AnyBlank, p.texts.OmittedContent),
			mw.EmptyTurns(mw.Emptiness{Roles: chain.AnyRole &^ chain.OtherRole, ReasoningOnly: true}, p.texts.OmittedContent),
			mw.Fields(strict.Blanks...)),
	}, {
		Name: "cut", Cost: recovery.Words, NeedsError: true, Before: "fit-tokens",
		Rules: func(u recovery.Use) middleware { return middleware{budget.Tokens(u.Limit, cuts)} },
	}, {
		Name: "fewer-media", Cost: recovery.OnlyIfNamed, NeedsError: true, Before: "media-count",
		Rules: func(u recovery.Use) middleware { return middleware{budget.Media(u.MediaKind(), u.Limit, cuts)} },
	}, {
		Name: "plain-calls", Cost: recovery.Nothing, Before: "server-tools",
		Helps: kinds{api.Pairing, api.Arguments, api.ToolName},
		Rules: func(recovery.Use) middleware {
			asJSON := onlyIf(strict.JSONArguments, mw.CallArguments(mw.JSONStringArguments), mw.ResultText())
			return append(asJSON, p.strictPairing(), mw.CallNames(mw.NameStyle{Plain: true, MaxLength: 64}, p.texts.ToolName))
		},
	}, {
		Name: "tools-as-text", Cost: recovery.ToolUse, Before: "split-calls",
		Rules: fixed(mw.ToolsAsText(labels)),
	}, {
		Name: "one-call", Cost: recovery.Shape, RequestsOnly: true, Helps: kinds{api.ParallelCalls}, Before: "call-names",
		Rules: fixed(p.strictPairing(), mw.SplitCalls()),
	}, {
		Name: "no-call-ids", Cost: recovery.Shape, RequestsOnly: true, Helps: kinds{api.Member}, Before: "call-names",
		Rules: fixed(onlyIf(p.Pairing.OptionalIDs, p.strictPairing(), mw.DropCallIDs())...),
	}, {
		Name: "smaller-images", Cost: recovery.OnlyIfNamed, NeedsError: true, Before: "request-size",
		Rules: func(u recovery.Use) middleware { return middleware{p.smallerImages(u)} },
	}, {
		Name: "fewer-bytes", Cost: recovery.OnlyIfNamed, NeedsError: true, Before: "request-size",
		Rules: func(u recovery.Use) middleware { return middleware{budget.Bytes(u.Limit, cuts)} },
	}, {
		Name: "user-images", Cost: recovery.Shape, RequestsOnly: true, Before: "result-images",
		Helps: kinds{api.ImageRole, api.ContentList},
		Rules: fixed(mw.ResultImages(p.texts.ToolImages, p.texts.MovedImage)),
	}, {
		Name: "alternate-roles", Cost: recovery.Shape, Before: "prefill",
		Helps: kinds{api.RoleOrder, api.SystemMessage, api.DeveloperRole, api.Prefill, api.Pairing},
		Rules: func(recovery.Use) middleware {
			system := onlyIf(strict.Roles != nil, mw.SystemFirst(p.PromptMember))
			system = append(system, onlyIf(p.PromptMember != "", mw.LiftSystem())...)
			return append(system, mw.Fields(strict.Roles...), mw.SpeakerNames(),
				mw.LateSystem(chain.AnyRole&^chain.System), mw.MergeTurns(chain.System),
				mw.Prefill(mw.PrefillPolicy{Refuse: func(*chain.Turn) bool { return true }, Continue: p.texts.Continue}),
				mw.UserFirst(p.texts.Opening, false), mw.ReplyAfterResults(p.texts.Acknowledgement),
				mw.PromptBeforeCalls(p.texts.Continue), mw.MergeTurns(chain.User|chain.Assistant))
		},
	}, {
		Name: "no-system", Cost: recovery.Shape, RequestsOnly: true, Before: "system-placement",
		Helps: kinds{api.SystemMessage},
		Rules: fixed(mw.NoSystem()),
	}, {
		Name: "string-content", Cost: recovery.Nothing, RequestsOnly: true, Before: "gather-results",
		Helps: kinds{api.ContentList, api.EmptyContent},
		Rules: fixed(mw.StringContent(strict.Strings), mw.Fields(strict.Nulls...)),
	}, {
		Name: "stand-in-reasoning", Cost: recovery.OnlyIfNamed, RequestsOnly: true, Before: "call-ids",
		Helps: kinds{api.MissingReasoning},
		Rules: fixed(onlyIf(strict.ReasoningContent, chat.RequiredReasoning(p.texts.Reasoning))...),
	}, {
		Name: "stand-in-signatures", Cost: recovery.OnlyIfNamed, RequestsOnly: true, Before: "call-ids",
		Helps: kinds{api.MissingSignature},
		Rules: func(recovery.Use) middleware {
			thinking := onlyIf(strict.LoopThinking != "",
				mw.UnsignedThinking(p.texts.OmittedReasoning), anthropic.LoopThinking(strict.LoopThinking))
			return append(thinking, onlyIf(strict.DummySignature, mw.CurrentSignatures(p.thoughtSigner()))...)
		},
	}, {
		Name: "short-ids", Cost: recovery.Nothing, Helps: kinds{api.CallID, api.Pairing}, Before: "call-ids",
		Rules: fixed(mw.CallIDs(mw.IDStyle{MinLength: 9, MaxLength: 9, Optional: p.Pairing.OptionalIDs})),
	}}
}

// fixed returns the Rules of a step that takes no parameters.
func fixed(rules ...chain.Middleware) func(recovery.Use) middleware {
	return func(recovery.Use) middleware { return rules }
}

func onlyIf(wanted bool, rules ...chain.Middleware) middleware {
	if !wanted {
		return nil
	}
	return rules
}

// allSteps is the table of steps for no particular target. It serves to look up names, costs and classes.
var allSteps = sync.OnceValue(func() recovery.Steps { return new(builder).steps(new(catalog.Strict)) })

// withSteps returns the rules of preset with steps of recovery among them. The scope is either
// chain.Requests or chain.Sessions. Each step's changes are reported under the step's name.
func (s settings) withSteps(preset chain.Chain, t Target, scope chain.Scope, uses ...recovery.Use) chain.Chain {
	p, strict := newBuilder(t, s), new(catalog.Strict)
	if scope == chain.Requests {
		strict = &t.API.format().Strict
	} else {
		p.Pairing, p.NoEarlierReasoning = mw.Pairing{}, false
	}
	var first []chain.Rule
	rest := preset.Rules()
	for _, step := range p.steps(strict) {
		for _, use := range uses {
			if use.Name != step.Name || step.RequestsOnly && scope == chain.Sessions {
				continue
			}
			for _, m := range step.Rules(use) {
				if rule := (chain.Rule{Name: step.Name, Scope: scope, Middleware: m}); step.Before == "" {
					first = append(first, rule)
				} else {
					rest, _ = insertBefore(rest, step.Before, rule)
				}
			}
		}
	}
	return chain.New(append(first, rest...)...)
}

// withAlways adds the steps that the caller named in [Always], for requests and for sessions.
func (s settings) withAlways(preset chain.Chain, t Target) chain.Chain {
	var uses []recovery.Use
	for name := range strings.FieldsSeq(s.always) {
		uses = append(uses, recovery.Use{Name: name})
	}
	if uses == nil {
		return preset
	}
	if t.API.Known() {
		preset = s.withSteps(preset, t, chain.Requests, uses...)
	}
	return s.withSteps(preset, t, chain.Sessions, uses...)
}
