package provider

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/responses"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// The functions here make the middleware of those steps in the table that take more than a line.

// fixed is for a step that takes no parameters.
func fixed(rules ...chain.Middleware) func(recovery.Use) middleware {
	return func(recovery.Use) middleware { return rules }
}

func onlyIf(wanted bool, rules ...chain.Middleware) middleware {
	if !wanted {
		return nil
	}
	return rules
}

func (p *builder) noReasoning(u recovery.Use) middleware {
	label := p.texts.Thought
	if p.NoEarlierReasoning { // the target does not want old reasoning as text either
		label = ""
	}
	newContainers := chain.Once(func(tr *chain.Transcript) {
		if u.CoversPlace(recovery.ContainersPlace) {
			catalog.EachContainer(tr, func(holder chain.Object, path string, fresh chain.Value) {
				holder.SetMember(path, fresh, "the container may have expired; ask for a new one")
			})
		}
	})
	const reason = "the server may not have the item; drop the reference"
	references := responses.DropRefusedReferences(u.BlockFilter(recovery.Signed), reason)
	return middleware{newContainers, references, mw.NoReasoning(u.CoversPlace, p.strict.SignedMembers, label)}
}

func (p *builder) knownBlocks(u recovery.Use) middleware {
	asText := mw.AsText(u.CoversUnknownTurn, u.BlockFilter(recovery.Unknown), p.texts)
	return append(onlyIf(p.strict.PlainItems, responses.HoistTools()), asText)
}

// notes is for a step that replaces the blocks of a class with a note.
func (p *builder) notes(class recovery.Class) func(recovery.Use) middleware {
	return func(u recovery.Use) middleware { return middleware{mw.ReplaceBlocks(u.BlockFilter(class), p.texts)} }
}

func (p *builder) noOlderImages(u recovery.Use) middleware {
	if u.Covers == nil {
		return middleware{budget.Media(chain.Image, 1, p.cuts())}
	}
	return p.notes(recovery.OlderImages)(u)
}

func (p *builder) knownMembers(u recovery.Use) middleware {
	return slices.Concat(onlyIf(p.strict.PlainItems, responses.TypedMessages()),
		onlyIf(u.In != recovery.Sparing, mw.NoCacheMarkers()), middleware{mw.KnownMembers(p.strict.Members, p.texts)})
}

func (p *builder) lowerLimit(u recovery.Use) middleware {
	return middleware{chain.Once(func(tr *chain.Transcript) { p.format.LowerOutputLimit(tr, u.Limit) })}
}

func (p *builder) shorterValues(u recovery.Use) middleware {
	roles := map[string]chain.Role{"result": chain.Result, "user": chain.User, "assistant": chain.Assistant}[u.In]
	return append(onlyIf(u.In == "call", budget.ClipArguments(u.Limit, p.cuts())),
		budget.ClipText(roles, u.Limit, p.cuts()))
}

func (p *builder) plainCalls(recovery.Use) middleware {
	asJSON := onlyIf(p.strict.JSONArguments, mw.CallArguments(mw.JSONStringArguments), mw.ResultText())
	return append(asJSON, p.strictPairing(), mw.CallNames(mw.NameStyle{Plain: true, MaxLength: 64}, p.texts))
}

// strictPairing returns the pairing rule with no leniency: each result directly follows its call, in order.
func (p *builder) strictPairing() chain.Middleware {
	strict := p.pairing(p.Pairing)
	strict.InOrder, strict.Neighbours, strict.TextFirst, strict.Anywhere = true, 0, false, false
	return mw.PairToolCalls(strict)
}

func (p *builder) smallerImages(u recovery.Use) middleware {
	limits := p.imageLimits()
	if u.In == "pixels" {
		limits.MaxSide = lowest(limits.MaxSide, u.Limit)
	} else {
		limits.MaxBytes = lowest(limits.MaxBytes, u.Limit)
	}
	return middleware{mw.Images(limits, p.imageCache, p.texts)}
}

// alternateRoles makes user text of a late system message. Its sparing form moves that to the start instead.
func (p *builder) alternateRoles(u recovery.Use) middleware {
	system := onlyIf(p.strict.Roles != nil, mw.SystemFirst(p.PromptMember))
	if u.In == recovery.Sparing {
		system = middleware{mw.GatherSystem()}
	}
	always := func(*chain.Turn) bool { return true }
	return slices.Concat(system, onlyIf(p.PromptMember != "", mw.LiftSystem()), middleware{
		mw.Fields(p.strict.Roles...), mw.SpeakerNames(), mw.LateSystem(chain.AnyRole &^ chain.System),
		mw.MergeTurns(chain.System), mw.Prefill(mw.PrefillPolicy{Refuse: always}, p.texts),
		mw.UserFirst(p.texts, false), mw.ReplyAfterResults(p.texts),
		mw.PromptBeforeCalls(p.texts), mw.MergeTurns(chain.User | chain.Assistant),
	})
}

func (p *builder) standInSignatures(recovery.Use) middleware {
	thinking := onlyIf(p.strict.LoopThinking != "",
		mw.UnsignedThinking(p.texts), anthropic.LoopThinking(p.strict.LoopThinking))
	return append(thinking, onlyIf(p.strict.DummySignature, mw.CurrentSignatures(p.thoughtSigner()))...)
}
