package provider

import (
	"bytes"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// noteUnfitMedia puts the note in the place of each document and link that the target cannot take.
func noteUnfitMedia(takes catalog.Replay, note string) chain.Middleware {
	return chain.EachBlock(chain.AnyRole, chain.Image|chain.File, func(b *chain.Block) {
		const fix = "; replace it with a note"
		switch {
		case !b.Text().IsString() || b.Text().Empty():
			b.ReplaceWithText(note, "the session holds neither the data of the image or document, nor a link to it"+fix)
		case !isLink(b):
			if b.Kind() == chain.File && !startsWithAny(b.Name(), takes.Documents) {
				b.ReplaceWithText(note, "the target takes no such document"+fix)
			}
		case !startsWithAny(b.Text(), takes.Links) || b.Kind() == chain.File && !takes.LinkedDocuments:
			b.ReplaceWithText(note+" "+b.Text().String(), "the target takes no such link"+fix+" that has the link")
		}
	})
}

// isLink reports whether a session's image or document is a link and not inline data. A link has no media
// type.
func isLink(b *chain.Block) bool {
	_, _, inline := b.Image()
	return !inline && !b.Holds(chain.FieldName)
}

func startsWithAny(v chain.Value, prefixes []string) bool {
	text := v.Bytes()
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) })
}

// needsUserTurn returns a test for the blocks of one kind, Image or File, that the target does not accept
// inside a result or a reply, and that must therefore move to a user turn.
func needsUserTurn(takes catalog.Replay, kind chain.Kind) func(*chain.Block) bool {
	return func(b *chain.Block) bool {
		switch {
		case b.Kind() != kind:
			return false
		case takes.UserImages:
			return true
		case kind == chain.Image && !isLink(b):
			return false
		}
		return b.Turn().Role() == chain.Assistant || takes.PlainResults && !b.Name().Is("application/pdf")
	}
}
