package remedy

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"image"
	"math"
	"regexp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

func namedMedium(c *Case) *Lessons {
	if c.Message < 0 {
		return nil
	}
	return c.refuseSent(func(b *chain.Block) bool { return c.pointsAt(b.Place(), false) && c.isInner(b) })
}

// describedMedia picks the media with a link, id, name or media type that the refusal gives.
func describedMedia(c *Case) *Lessons {
	return c.refuse(func(b *chain.Block) bool {
		return b.IsMedium() && slices.ContainsFunc(c.Handles, func(handle string) bool {
			// Every medium of the usual types has this one.
			return !usualType.MatchString(handle) && describes(handle, b.Member(""))
		})
	})
}

var usualType = regexp.MustCompile(`^(image/(png|jpeg)|base64)$`)

const longestLink = 4096

// describes looks for a handle in the strings of a medium, but not in its data.
func describes(handle string, medium chain.Value) bool {
	const dataPrefix = 128
	for piece := range bytes.SplitSeq(medium, []byte(`"`)) {
		if len(piece) > longestLink {
			piece = piece[:dataPrefix]
		}
		if bytes.Contains(piece, []byte(handle)) {
			return true
		}
	}
	return false
}

// linkedMedia picks all that are not inline, if the refusal is about fetching one.
func linkedMedia(c *Case) *Lessons {
	if !aboutLinks.MatchString(c.Subject) {
		return nil
	}
	return c.refuse(func(b *chain.Block) bool {
		_, _, inline := b.Image()
		return b.IsMedium() && !inline && b.Size() < longestLink && !bytes.Contains(b.Member(""), []byte("base64"))
	})
}

var (
	aboutLinks     = regexp.MustCompile(`download|fetch|retriev|ur[il]|robots|found|expired|exist|such|permission|state`)
	aboutSmallness = regexp.MustCompile(`small|ratio|than|least|minimum`)
)

// thinImages picks the images with the shortest side, and on a second try all that are thin.
func thinImages(c *Case) *Lessons {
	if !aboutSmallness.MatchString(c.Subject) {
		return nil
	}
	thinnest := 64
	if c.Tries == 0 {
		c.eachBlock(c.Sent, func(b *chain.Block) { thinnest = min(thinnest, shortSide(b)) })
	}
	return c.refuseSent(func(b *chain.Block) bool { return shortSide(b) <= thinnest })
}

// shortSide is the largest int for what is no inline image of a known format.
func shortSide(b *chain.Block) int {
	_, data, _ := b.Image()
	config, _, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
	if err != nil {
		return math.MaxInt
	}
	return min(config.Width, config.Height)
}

func damagedMedia(c *Case) *Lessons {
	return c.refuse(func(b *chain.Block) bool { return c.isMentioned(b) && mw.Damaged(c.Context, b, c.Settings.ImagePixels) })
}

// latestMedia picks those of the last message that has any: the earlier ones were most
// likely accepted in earlier requests.
func latestMedia(c *Case) *Lessons {
	if c.IsLast && c.Tries > 0 {
		return nil
	}
	latest := int32(-1)
	c.eachBlock(c.Original, func(b *chain.Block) {
		if c.isMentioned(b) {
			latest = b.Place().Message
		}
	})
	return c.refuse(func(b *chain.Block) bool { return c.isMentioned(b) && b.Place().Message == latest })
}

// earlierMedia takes back the guess of latestMedia, and picks the others.
func earlierMedia(c *Case) *Lessons {
	if c.IsLast {
		return nil
	}
	l, damaged := allMedia(c), damagedMedia(c)
	for print := range latestMedia(c).Refused {
		l.Refused[print] = damaged.Refused[print]
	}
	return l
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
	return c.refuseSent(func(b *chain.Block) bool { return b.Size() >= cmp.Or(c.Limit, largest) })
}

func allMedia(c *Case) *Lessons { return c.refuse(c.isMentioned) }

// otherMedia is for a model without vision, which gateways show documents as images.
func otherMedia(c *Case) *Lessons {
	if !c.Images {
		return nil
	}
	return c.refuse((*chain.Block).IsMedium)
}

// noMedia learns that all images, or all documents, are refused. Sound and film are
// files as documents are, so those go by their fingerprints.
func noMedia(c *Case) *Lessons {
	switch kinds := c.mediaKinds(); {
	case c.Other && !c.Images && !c.Files:
		return c.refuse((*chain.Block).IsRecording)
	case c.Subject == "": // it does not say that the model is at fault, so later media get their chance
		return allMedia(c)
	case kinds == chain.Image|chain.File && c.Tries == 0:
		// The error may list what would have been right after what is wrong.
		return &Lessons{NoMedia: c.firstNamedKind()}
	default:
		return &Lessons{NoMedia: kinds}
	}
}

func (c *Case) firstNamedKind() chain.Kind {
	kinds := chain.Kind(0)
	c.eachBlock(c.Sent, func(b *chain.Block) {
		if b.IsMedium() && (c.pointsAt(b.Place(), false) || slices.Contains(c.Names, typeOf(b.Object()))) {
			kinds |= b.Kind()
		}
	})
	return cmp.Or(kinds, chain.Image|chain.File)
}
