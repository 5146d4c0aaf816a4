package mw

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/raster"
)

// An inlineImage is an image block whose header has been read.
type inlineImage struct {
	block      *chain.Block
	label      string // the media type that the block states
	data       raster.Base64
	misencoded bool // data is a cleaned copy of what the block holds
	header     raster.Header
	refused    bool // see ImageLimits.Refused
}

// An imageJob is an image that is to be re-encoded.
type imageJob struct {
	inlineImage
	bounds raster.Bounds
	// acceptable is set if the target would also take the image as it is.
	acceptable bool
	key        string // identifies the image and the bounds
	work       int64
	admitted   bool   // the work is within the limit for the transcript
	shrunk     []byte // nil if re-encoding failed
}

// inspect keeps an image, replaces it with a note, or adds a job to re-encode it.
func (s *images) inspect(b *chain.Block) {
	if b.Kind() == chain.Image {
		s.seen++
	}
	label, stored, inline := b.Image()
	if !inline || !b.Signature().Blank() {
		return
	}
	m := inlineImage{block: b, label: label, data: withoutPrefixes(stored)}
	m.misencoded = len(m.data) != len(stored)
	isBase64 := m.data.Standard() || s.LooseBase64 && m.data.Loose()
	if !isBase64 {
		m.data, m.misencoded = raster.Standardize(m.data), m.misencoded || !s.LooseBase64
		isBase64 = m.data.Standard()
	}
	var isImage bool
	m.header, isImage = raster.ReadHeader(m.data)
	m.refused = s.Refused != nil && (!isImage || !isBase64 || s.isRefused(m, stored))
	if b.Turn().Transcript().MarkFaults(m.refused); !isImage || !isBase64 {
		if !labelsOtherAttachment(label) {
			b.ReplaceWithText(s.texts.BadImage, "the data is no image; replace it with a note")
		}
		return
	}
	bounds := s.boundsFor(b, m.header)
	if s.fits(m, bounds) {
		s.keep(m)
		return
	}
	acceptable := s.fits(m, s.hardBounds(b, m.header))
	switch work, obstacle := s.cost(m.data, m.header); {
	case obstacle == "":
		bounds.KeepColours = acceptable // a large image is better than one in the wrong colours
		s.jobs = append(s.jobs, imageJob{
			inlineImage: m, bounds: bounds, acceptable: acceptable, key: imageKey(m.data, bounds), work: work,
		})
	case acceptable && obstacle != pastPixelLimit:
		s.keep(m)
	default:
		b.ReplaceWithText(s.texts.BadImage, obstacle+"; replace it with a note")
	}
}

// isRefused reports whether the limits that the target enforces would change an image, stored as it is.
func (s *images) isRefused(m inlineImage, stored raster.Base64) bool {
	hard := images{ImageLimits: s.Refused, documents: s.documents}
	misencoded := m.misencoded && (!hard.LooseBase64 || bytes.HasPrefix(stored, []byte("data:")))
	return misencoded || hard.isMislabelled(m) || !hard.fits(m, hard.hardBounds(m.block, m.header))
}

func (s *images) isMislabelled(m inlineImage) bool {
	return m.label != m.header.MediaType && (!s.LooseLabel || !s.takes(m.label))
}

func (s *images) finish(job imageJob) {
	switch job.block.Turn().Transcript().MarkFaults(job.refused); {
	case job.shrunk != nil:
		job.block.SetImage(raster.MediaType, job.shrunk, "the image is past a limit of size or type; re-encode it")
	case job.acceptable:
		// The provider's decoder may read what ours cannot. If it refuses, recovery removes the image.
		s.keep(job.inlineImage)
	case !job.admitted:
		job.block.ReplaceWithText(s.texts.CutMedium, "shrinking the image would pass the limit on the work for one "+
			"transcript; replace it with a note")
	default:
		job.block.ReplaceWithText(s.texts.BadImage, "the image is past a limit and cannot be re-encoded; "+
			"replace it with a note")
	}
}

// keep leaves the file as it is, and corrects only its base64 or its media type.
func (s *images) keep(m inlineImage) {
	switch {
	case m.misencoded:
		m.block.SetImage(m.header.MediaType, m.data, "the image's base64 is malformed; clean it up")
	case s.isMislabelled(m):
		m.block.SetImage(m.header.MediaType, m.data, "the media type is not that of the bytes; correct it")
	}
}

func (s *images) fits(m inlineImage, bounds raster.Bounds) bool {
	return m.header.Side() <= bounds.Side && len(m.data) <= bounds.Bytes && s.takes(m.header.MediaType)
}

const pastPixelLimit = "the image is past the pixel limit for decoding"

// cost returns the work of shrinking an image, or the reason why it must not be decoded.
func (s *images) cost(data raster.Base64, header raster.Header) (work int64, obstacle string) {
	if !header.Decodable() {
		return 0, "the target refuses the image, and its format cannot be converted"
	}
	if s.MaxPixels > 0 && header.Pixels() > s.MaxPixels {
		return 0, pastPixelLimit
	}
	work, limit := header.Cost(data)
	if limit != "" {
		return 0, "decoding the image would pass the limit on " + limit
	}
	return work, ""
}

// withoutPrefixes removes any "data:image/png;base64," that a client has left in front of the base64.
func withoutPrefixes(data []byte) []byte {
	for bytes.HasPrefix(data, []byte("data:")) {
		_, data, _ = bytes.Cut(data, []byte(","))
	}
	return data
}

// labelsOtherAttachment recognises PDFs, audio and video, which some servers accept in an image block.
func labelsOtherAttachment(label string) bool {
	kind, _, _ := strings.Cut(label, "/")
	return kind == "video" || kind == "audio" || strings.HasPrefix(label, "application/pdf")
}

func (s *images) takes(mediaType string) bool {
	return slices.Contains(s.MediaTypes, mediaType) || s.MediaTypes == nil && strings.HasPrefix(mediaType, "image/")
}

// boundsFor returns the target's limits, lowered to the preferred side unless the pixels serve as coordinates.
func (s *images) boundsFor(b *chain.Block, header raster.Header) raster.Bounds {
	tr := b.Turn().Transcript()
	bounds := s.hardBounds(b, header)
	if s.PreferredSide > 0 && header.Side() > s.PreferredSide {
		if !s.asked {
			s.asked, s.coordinates = true, s.Coordinates != nil && s.Coordinates(tr)
			if prompt := tr.SystemPrompt(); prompt != nil && prompt.Place().Message < 0 {
				s.noteOpening(prompt)
			}
		}
		isOutput := b.Turn().Role() == chain.Assistant
		if !s.coordinates && !b.Unscaled() && !isOutput && !s.sizeIsStated(header) {
			bounds.Side = min(bounds.Side, s.PreferredSide)
		}
	}
	return bounds
}

// sizeIsStated reports whether the model is told the image's size, and so works out coordinates from it.
func (s *images) sizeIsStated(header raster.Header) bool {
	if s.stated == nil {
		s.stated = statedSizes{}
		for _, t := range s.held[s.inspected:] {
			s.stated.collect(t.Text())
		}
	}
	return s.stated.has(header.Width, header.Height) || s.opening.has(header.Width, header.Height)
}

// hardBounds returns the limits past which the target refuses an image.
func (s *images) hardBounds(b *chain.Block, header raster.Header) raster.Bounds {
	bounds := raster.Bounds{Side: cmp.Or(s.MaxSide, math.MaxInt), Bytes: cmp.Or(s.MaxBytes, math.MaxInt)}
	if s.ManyImages > 0 && min(header.Side(), bounds.Side) > s.ManyImagesSide &&
		b.Turn().Transcript().Images()+s.documents > s.ManyImages {
		bounds.Side = s.ManyImagesSide
	}
	return bounds
}
