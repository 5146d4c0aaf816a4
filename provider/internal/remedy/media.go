package remedy

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

func namedMedium(c *Case) *Lessons {
	if c.Message < 0 {
		return nil
	}
	offsets := c.namedMedia()
	return c.refuse(func(b *chain.Block) bool { return b.IsMedium() && offsets[b.Place().Offset] })
}

// describedMedia picks the media with an id or media type that the refusal quotes, or
// the links if it is about fetching one.
func describedMedia(c *Case) *Lessons {
	aboutLinks := slices.Contains([]string{"download", "fetch", "retriev", "url", "uri", "robots.txt", "not found", "expired", "not exist", "no such", "permission"}, c.Subject)
	quoted := c.refuse(func(b *chain.Block) bool {
		return b.IsMedium() && slices.ContainsFunc(c.Names, func(name string) bool {
			return strings.ContainsAny(name, "/0123456789") && bytes.Contains(b.Member(""), []byte(name))
		})
	})
	if len(quoted.Refused) > 0 || !aboutLinks {
		return quoted
	}
	const longestLink = 4096
	return c.refuse(func(b *chain.Block) bool {
		_, _, inline := b.Image()
		return b.IsMedium() && !inline && b.Size() < longestLink && !bytes.Contains(b.Member(""), []byte("base64"))
	})
}

func damagedMedia(c *Case) *Lessons {
	return c.refuse(func(b *chain.Block) bool { return c.isMentioned(b) && mw.Damaged(c.Context, b, c.Settings.ImagePixels) })
}

// latestMedia picks those of the last message that has any: the earlier ones were most
// likely accepted in earlier requests.
func latestMedia(c *Case) *Lessons {
	latest := int32(-1)
	c.eachBlock(c.Original, func(b *chain.Block) {
		if c.isMentioned(b) {
			latest = b.Place().Message
		}
	})
	return c.refuse(func(b *chain.Block) bool { return c.isMentioned(b) && b.Place().Message == latest })
}

// largestMedium picks all media over the stated limit, or else the largest that was sent.
func largestMedium(c *Case) *Lessons {
	largest := 0
	c.eachBlock(c.Sent, func(b *chain.Block) {
		if c.isMentioned(b) {
			largest = max(largest, b.Size())
		}
	})
	if c.Limit > largest { // it is about the whole request after all
		return nil
	}
	return c.refuse(func(b *chain.Block) bool { return c.isMentioned(b) && b.Size() >= cmp.Or(c.Limit, largest) })
}

func allMedia(c *Case) *Lessons { return c.refuse(c.isMentioned) }

// noMedia learns that all images, or all documents, are refused. Sound and film are
// files as documents are, so those go by their fingerprints.
func noMedia(c *Case) *Lessons {
	switch kinds := c.mediaKinds(); {
	case c.Other && !c.Images && !c.Files:
		return c.refuse(func(b *chain.Block) bool {
			head := b.Member("")
			return b.Kind() == chain.File && soundOrFilm.Match(head[:min(len(head), 256)])
		})
	case kinds == chain.Image|chain.File && c.Tries == 0:
		// The error may list what would have been right after what is wrong.
		return &Lessons{NoMedia: c.firstNamedKind()}
	default:
		return &Lessons{NoMedia: kinds}
	}
}

var soundOrFilm = regexp.MustCompile(`audio|video`)

func (c *Case) firstNamedKind() chain.Kind {
	kinds := chain.Kind(0)
	c.eachBlock(c.Sent, func(b *chain.Block) {
		if b.IsMedium() && (c.pointsAt(b.Place(), false) || slices.Contains(c.Names, typeOf(b.Object()))) {
			kinds |= b.Kind()
		}
	})
	return cmp.Or(kinds, chain.Image|chain.File)
}
