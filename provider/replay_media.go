package provider

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// noteUnfitMedia puts the note in the place of each document and link that the target cannot take.
func noteUnfitMedia(takes catalog.Replay, note string) chain.Middleware {
	return chain.EachBlock(chain.AnyRole, chain.Image|chain.File, func(b *chain.Block) {
		const fix = "; replace it with a note"
		mediaType, data, link := b.Attachment()
		isPDF := mediaType == pdf || mediaType == "" && !catalog.NotPDF.MatchString(link)
		switch isImage := b.Kind() == chain.Image || strings.HasPrefix(mediaType, "image/"); { // a file may be one
		case data == nil && link == "":
			b.ReplaceWithText(note, "the input holds neither the data of the image or document, nor a link to it"+fix)
		case link == "":
			if !isImage && !startsWithAny(mediaType, takes.Documents) {
				b.ReplaceWithText(note, "the target takes no such document"+fix)
			}
		case !startsWithAny(link, takes.Links), catalog.PrivateLink.MatchString(link),
			!isImage && (!takes.LinkedDocuments || b.IsRecording() || !isPDF):
			b.ReplaceWithText(note+" "+link, "the target takes no such link"+fix+" that has the link")
		}
	})
}

const pdf = "application/pdf"

func startsWithAny(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// needsUserTurn returns a test for the blocks of one kind, Image or File, that the target does not accept
// inside a result or a reply, and that must therefore move to a user turn.
func needsUserTurn(takes catalog.Replay, kind chain.Kind) func(*chain.Block) bool {
	return func(b *chain.Block) bool {
		mediaType, _, link := b.Attachment()
		switch {
		case b.Kind() != kind:
			return false
		case takes.UserImages:
			return true
		case kind == chain.Image && link == "":
			return false
		}
		return b.Turn().Role() == chain.Assistant || takes.PlainResults && mediaType != pdf
	}
}
