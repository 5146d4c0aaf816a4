package policy

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/responses"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// The methods here put a profile and the settings together into rules' parameters.

func (p *plan) foreignReasoning(foreign func(*chain.Turn) bool) chain.Middleware {
	if p.LinkedItems {
		return responses.ForeignReasoning(foreign)
	}
	return mw.ForeignReasoning(foreign)
}

func (p *plan) argumentForm() mw.ArgumentForm {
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

func (p *plan) blankness() mw.Blankness {
	switch {
	case p.NoBlankText:
		return mw.AnyBlank
	case p.NoLoneSpace:
		return mw.EmptyOrAlone
	default:
		return mw.OnlyEmpty
	}
}

// storedEmptiness spares replies where they become items: an empty one makes none.
func (p *plan) storedEmptiness() mw.Emptiness {
	if p.LinkedItems {
		return mw.Emptiness{Roles: p.Empty.Roles & chain.User}
	}
	return p.Empty
}

func (p *plan) pairing(pairing mw.Pairing) mw.Pairing {
	pairing.StandIn, pairing.Filler = p.texts.MissingResult, p.texts.Continue
	pairing.Labels, pairing.DropOrphans = p.texts.ToolLabels(), p.DropOrphans
	if p.LinkedItems {
		pairing.StandIn = p.texts.Aborted
	}
	return pairing
}

func (p *plan) prefill() mw.PrefillPolicy {
	policy := p.Prefill
	policy.Continue = p.texts.Continue
	return policy
}

func (p *plan) requestIDs() mw.IDStyle {
	style := p.IDs
	style.Numbered, style.Optional = p.NumberedIDs, p.Pairing.OptionalIDs
	return style
}

func (p *plan) storedIDs() mw.IDStyle {
	style := cmp.Or(p.StoredIDs, p.IDs)
	style.Numbered = p.NumberedIDs && style != mw.IDStyle{}
	return style
}

func (p *plan) itemIDs() responses.IDPolicy {
	policy := responses.IDPolicy{Malformed: true, All: p.NoItemIDs}
	if p.NoUnlinkedIDs {
		policy.Unlinked = func(tr *chain.Transcript) bool { return !tr.Stateful() && !unstored(tr) }
	}
	return policy
}

func (p *plan) dummySigner() func(*chain.Block) {
	if p.DummyInDetails {
		return chat.DummyDetail(mw.DummySignature)
	}
	return p.thoughtSigner()
}

// thoughtSigner is nil unless signatures stand in thoughts. It signs the reply's first
// thought, or else the call, from which the codec then makes a thought.
func (p *plan) thoughtSigner() func(*chain.Block) {
	if !p.DummyInThought {
		return nil
	}
	dummy := chain.Quote(mw.DummySignature)
	return func(call *chain.Block) {
		if call.Turn().Transcript().Stateful() {
			return // the thought may be on the server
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

func (p *plan) imageLimits() mw.ImageLimits {
	needs := &p.Images
	limits := mw.ImageLimits{
		Coordinates: catalog.WantsEveryPixel, MaxSide: needs.MaxSide, MaxBytes: Lowest(needs.MaxBytes, p.ImageBytes),
		ManyImages: needs.Many, ManyImagesSide: needs.ManySide, DocumentsCount: needs.DocumentsCount, MediaTypes: needs.MediaTypes,
		LooseLabel: !needs.ExactLabel, LooseBase64: !needs.StandardBase64, MaxPixels: p.ImagePixels, Note: p.texts.BadImage,
	}
	// An image that could not be sent even alone is better shrunk than left out.
	limits.MaxBytes = Lowest(limits.MaxBytes, p.limits().Bytes/10*9)
	if !p.Minimal {
		limits.PreferredSide = p.ImageSide
	}
	return limits
}
