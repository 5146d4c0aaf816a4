package provider

import (
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/responses"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// The methods here compute the parameters of rules from the target's profile and the caller's settings.

func (p *builder) foreignReasoning() chain.Middleware {
	if p.LinkedItems && p.replaying != requests { // a carried request is not in the target's format yet
		return responses.ForeignReasoning(byOtherModel)
	}
	return mw.ForeignReasoning(byOtherModel)
}

func (p *builder) argumentForm() mw.ArgumentForm {
	switch {
	case p.OptionalArguments:
		return mw.OptionalObjectArguments
	case p.ObjectArguments:
		return mw.ObjectArguments
	case p.JSONArguments:
		return mw.JSONStringArguments
	default:
		return mw.StringArguments
	}
}

func (p *builder) blankness() mw.Blankness {
	switch {
	case p.NoBlankText:
		return mw.AnyBlank
	case p.NoLoneSpace:
		return mw.EmptyOrAlone
	case p.NoEmptyText:
		return mw.OnlyEmpty
	}
	return mw.NeverBlank
}

func (p *builder) blanks() mw.Blanks {
	return mw.Blanks{Degree: p.blankness(), Refused: new(p.hard.blankness())}
}

func (p *builder) fixes() []mw.FieldFix {
	fixes := slices.Clone(p.Fixes)
	for i, fix := range fixes {
		fixes[i].Fault = slices.ContainsFunc(p.hard.Fixes, func(hard mw.FieldFix) bool { return hard.Reason == fix.Reason })
	}
	return fixes
}

func (p *builder) requestPairing() mw.Pairing {
	pairing := p.pairing(p.Pairing)
	if p.hard.Paired {
		pairing.Refused = &p.hard.Pairing
	}
	return pairing
}

func labelledIDs(style, refused mw.IDStyle) mw.IDStyle {
	if refused != (mw.IDStyle{}) {
		style.Refused = &refused
	}
	return style
}

// storedEmptiness says which empty turns of a session need mending. For the Responses API only user turns
// do, because an empty reply produces no item in the request.
func (p *builder) storedEmptiness() mw.Emptiness {
	if p.LinkedItems {
		return mw.Emptiness{Roles: p.Empty.Roles & chain.User}
	}
	return p.Empty
}

func (p *builder) pairing(pairing mw.Pairing) mw.Pairing {
	if p.forStorage { // the most lenient: a result stays where it is if any provider accepts it there
		pairing = mw.Pairing{
			Stored: true, Neighbours: chain.AnyKind, TextFirst: true, OthersBetween: true,
			ByName: pairing.ByName, OptionalIDs: pairing.OptionalIDs,
		}
	}
	pairing.Texts, pairing.DropOrphans = p.texts, p.dropOrphans
	switch {
	case p.BareAbort:
		pairing.Texts.MissingResult = cmp.Or(p.texts.Aborted, mw.Aborted)
	case p.LinkedItems:
		pairing.Texts.MissingResult = cmp.Or(p.texts.Aborted, mw.Aborted+": "+pairing.Texts.MissingResult)
	}
	return pairing
}

// sourcePairing is the pairing of a request that is carried to another API. It is lenient, since the target's own
// follows.
func (p *builder) sourcePairing() mw.Pairing {
	return p.pairing(mw.Pairing{ByName: p.idlessInput, OptionalIDs: true, Neighbours: chain.AnyKind, TextFirst: true})
}

func (p *builder) requestIDs() mw.IDStyle {
	style := p.IDs
	if style != (mw.IDStyle{}) {
		style.Numbered, style.Optional = p.NumberedIDs, p.Pairing.OptionalIDs
	}
	return style
}

func (p *builder) storedIDs() mw.IDStyle {
	style := cmp.Or(p.StoredIDs, p.IDs)
	style.Numbered = p.NumberedIDs && style != mw.IDStyle{}
	return style
}

func (p *builder) itemIDs() responses.IDPolicy {
	policy := responses.IDPolicy{Malformed: true, All: p.NoItemIDs}
	if p.NoUnlinkedIDs {
		policy.Unlinked = func(tr *chain.Transcript) bool { return !tr.Stateful() && !unstored(tr) }
	}
	return policy
}

func (p *builder) dummySigner() func(*chain.Block) {
	if p.DummyInDetails {
		return chat.DummyDetail(mw.DummySignature)
	}
	return p.thoughtSigner()
}

// thoughtSigner returns nil unless the format keeps signatures in thoughts, as Interactions does. The
// function it returns puts the dummy signature on the reply's first thought. If the reply has none it signs
// the call, and the codec then writes a thought for that signature.
func (p *builder) thoughtSigner() func(*chain.Block) {
	if !p.DummyInThought {
		return nil
	}
	dummy := chain.Quote(mw.DummySignature)
	return func(call *chain.Block) {
		if call.Turn().Transcript().Stateful() {
			return // the signed thought may be in the history that the server stores
		}
		holder := call
		for b := range call.Turn().Blocks() {
			switch {
			case b.Kind()&(chain.Thinking|chain.Call) == 0:
			case !b.Signature().Blank():
				return
			case b.Kind() == chain.Thinking && holder == call:
				holder = b
			}
		}
		holder.SetSignature(dummy, "the step has no signed thought; add the dummy")
	}
}

func (p *builder) imageLimits() mw.ImageLimits {
	needs := &p.Images
	limits := mw.ImageLimits{
		Coordinates: catalog.WantsEveryPixel, MaxSide: needs.MaxSide, MaxBytes: lowest(needs.MaxBytes, p.imageBytes),
		ManyImages: needs.Many, ManyImagesSide: needs.ManySide, DocumentsCount: needs.DocumentsCount,
		MediaTypes: needs.MediaTypes,
		LooseLabel: !needs.ExactLabel, LooseBase64: !needs.StandardBase64, MaxPixels: p.imagePixels,
	}
	// An image that would exceed the request's limit all by itself is shrunk, which is better than dropping
	// it.
	limits.MaxBytes = lowest(limits.MaxBytes, p.limits().Bytes/10*9)
	if !p.minimal && !needs.Unscaled {
		limits.PreferredSide = p.imageSide
	}
	if p != p.hard {
		limits.Refused = new(p.hard.imageLimits())
	}
	return limits
}

// limits returns the lower of the caller's budget and the target's documented limits.
func (p *builder) limits() Budget {
	return p.budget.within(Budget{Bytes: p.Limits.Bytes, Images: p.Limits.Images, Documents: p.Limits.Documents})
}

func (p *builder) cuts() budget.Cuts {
	return budget.Cuts{
		Medium: p.texts.CutMedium, Middle: p.texts.CutMiddle, Turns: p.texts.CutTurns, Unsign: p.PrefixBound,
	}
}

// portableIDs returns the style for ids that the target would take but should not be sent, such as a
// session's "call_id|item_id". It is the zero style if the target's own rule sees to them.
func (p *builder) portableIDs() mw.IDStyle {
	ids := p.storedIDs()
	if !p.Replay.PortableIDs || !ids.AnyCharacter && (ids != mw.IDStyle{}) {
		return mw.IDStyle{}
	}
	return mw.IDStyle{Punctuation: "_-.:", MaxLength: 40, Numbered: ids.Numbered, PerTurn: ids.PerTurn}
}
