package mw

import (
	"bytes"
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/raster"
)

// ImageLimits configure [Images]. A limit of zero is no limit.
type ImageLimits struct {
	// PreferredSide is the longest side worth paying for. It does not hold for an
	// image whose pixels are coordinates: one that asks for its resolution, one
	// whose size the text beside it states, or any in a transcript for which
	// Coordinates, which may be nil, reports true.
	PreferredSide int
	Coordinates   func(*chain.Transcript) bool

	// MaxSide and MaxBytes are the target's own limits, the latter on the base64.
	MaxSide, MaxBytes int
	// ManyImagesSide is its limit in a transcript with more than ManyImages.
	ManyImages, ManyImagesSide int
	// DocumentsCount is set if the documents of a request count toward ManyImages.
	DocumentsCount bool
	// Deprecated: Use ManyImages and ManyImagesSide.
	Crowd, CrowdedSide int
	// MediaTypes are those that it takes. Nil means any.
	MediaTypes []string
	// LooseLabel is set if a wrong media type is harmless as long as it is one of
	// those, and LooseBase64 if any flavour of base64 will do.
	LooseLabel, LooseBase64 bool

	// MaxPixels is the area past which an image is never decoded.
	MaxPixels int64
	// Note is the text that replaces an image that cannot be sent.
	Note string
}

// Images keeps inline images within the limits, wherever they stand. One that
// fits is judged from its header and keeps its bytes. Others are re-encoded in
// parallel, through the cache, which may be nil. Links and signed images are left alone.
func Images(limits ImageLimits, cache *ImageCache) chain.Middleware {
	if limits.ManyImages == 0 {
		limits.ManyImages, limits.ManyImagesSide = limits.Crowd, limits.CrowdedSide
	}
	if cache == nil {
		cache = new(ImageCache)
	}
	return func(next chain.Stage) chain.Stage {
		s := &images{ImageLimits: &limits, cache: cache, next: next}
		if !limits.DocumentsCount {
			return s
		}
		// A later document counts too, so all turns wait.
		return tail{holds: s.countDocuments}.wrap(s)
	}
}

// countDocuments reports whether the transcript is a request that has any.
func (s *images) countDocuments(t *chain.Turn) bool {
	if tr := t.Transcript(); tr.IsSession() || !tr.MayHold(0, chain.File) {
		return false
	}
	for b := range t.AllBlocks() {
		if b.Kind() == chain.File && !b.IsRecording() && !b.Member("type").Is("search_result") {
			s.documents++
		}
	}
	return true
}

type images struct {
	*ImageLimits
	cache *ImageCache
	next  chain.Stage

	documents          int
	asked, coordinates bool
	allowance          raster.Allowance

	// The turns between two replies wait together, since any of them may state an image's size.
	neighbours []*chain.Turn
	stated     statedSizes // nil until an image among the neighbours needs it

	// Turns wait from the first job on. A Queue would not do: jobs point into them.
	held []*chain.Turn
	jobs []imageJob
}

type imageJob struct {
	block  *chain.Block
	data   raster.Base64
	header raster.Header
	bounds raster.Bounds
	shrunk []byte
	// optional is set if the target would take the image as it is.
	optional bool
}

// A session is worked off in batches, so that its images are never all in memory.
const batchJobs, batchTurns, batchNeighbours = 8, 256, 32

func (s *images) ServeTurn(t *chain.Turn) error {
	// A reply is no neighbour of the turns before it, which were first sent without it.
	isReply := t.Role() == chain.Assistant
	if isReply {
		if err := s.serveNeighbours(); err != nil {
			return err
		}
	}
	s.neighbours = append(s.neighbours, t)
	if isReply || s.PreferredSide <= 0 || t.Transcript().IsSession() && len(s.neighbours) >= batchNeighbours {
		return s.serveNeighbours()
	}
	return nil
}

func (s *images) End() error {
	if err := s.serveNeighbours(); err != nil {
		return err
	}
	if err := s.flush(); err != nil {
		return err
	}
	return s.next.End()
}

// serveNeighbours inspects them all before it passes any on, since it may read their text until then.
func (s *images) serveNeighbours() error {
	if len(s.neighbours) == 0 {
		return nil
	}
	for _, t := range s.neighbours {
		if t.Has(chain.Image | chain.File | chain.ServerResult | chain.OtherKind) {
			for b := range t.AllBlocks() {
				s.inspect(b)
			}
		}
	}
	turns := s.neighbours
	s.neighbours, s.stated = s.neighbours[:0], nil
	if len(s.jobs) == 0 {
		return s.pass(turns)
	}
	s.held = append(s.held, turns...)
	if turns[0].Transcript().IsSession() && (len(s.jobs) >= batchJobs || len(s.held) >= batchTurns) {
		return s.flush()
	}
	return nil
}

func (s *images) pass(turns []*chain.Turn) error {
	for _, t := range turns {
		if err := s.next.ServeTurn(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *images) inspect(b *chain.Block) {
	label, stored, inline := b.Image()
	if !inline || !b.Signature().Blank() {
		return
	}
	data := raster.Base64(withoutPrefixes(stored))
	misencoded := len(data) != len(stored)
	isBase64 := data.Standard() || s.LooseBase64 && data.Loose()
	if !isBase64 {
		data, misencoded = raster.Standardize(data), misencoded || !s.LooseBase64
		isBase64 = data.Standard()
	}
	header, isImage := raster.ReadHeader(data)
	if !isImage || !isBase64 {
		if !isOtherMedium(label) {
			b.ReplaceWithText(s.Note, "the data is no image; replace it with a note")
		}
		return
	}
	bounds := s.boundsFor(b, header)
	fits, obstacle := s.fits(data, header, bounds), ""
	if !fits {
		obstacle = s.obstacle(data, header)
		// What is only larger than we prefer is better sent as it is than not at all.
		fits = obstacle != "" && obstacle != pastPixelLimit && s.fits(data, header, s.hardBounds(b, header))
	}
	switch {
	case fits && misencoded:
		b.SetImage(header.MediaType, data, "the image's base64 is malformed; clean it up")
	case fits && label != header.MediaType && (!s.LooseLabel || !s.takes(label)):
		b.SetImage(header.MediaType, data, "the media type is not that of the bytes; correct it")
	case fits:
	case obstacle != "":
		b.ReplaceWithText(s.Note, obstacle+"; replace it with a note")
	default:
		optional := !misencoded && label == header.MediaType && s.fits(data, header, s.hardBounds(b, header))
		s.jobs = append(s.jobs, imageJob{block: b, data: data, header: header, bounds: bounds, optional: optional})
	}
}

func (s *images) fits(data raster.Base64, header raster.Header, bounds raster.Bounds) bool {
	return header.Side() <= bounds.Side && len(data) <= bounds.Bytes && s.takes(header.MediaType)
}

const pastPixelLimit = "the image is past the pixel limit for decoding"

// obstacle returns why an image is not to be decoded, or else counts the work and returns "".
// It does so whether or not the cache has the image, so that the output does not depend on that.
func (s *images) obstacle(data raster.Base64, header raster.Header) string {
	if !header.Decodable() {
		return "the target refuses the image, and its format cannot be converted"
	}
	if s.MaxPixels > 0 && header.Pixels() > s.MaxPixels {
		return pastPixelLimit
	}
	work, limit := header.Cost(data)
	if limit == "" && !s.allowance.Spend(work, data) {
		limit = "the work for one transcript"
	}
	if limit != "" {
		return "decoding the image would pass the limit on " + limit
	}
	return ""
}

// withoutPrefixes removes the starts of data URLs that clients add once too often.
func withoutPrefixes(data []byte) []byte {
	for bytes.HasPrefix(data, []byte("data:")) {
		_, data, _ = bytes.Cut(data, []byte(","))
	}
	return data
}

// isOtherMedium spots the documents and videos that some servers take as an image's URL.
func isOtherMedium(label string) bool {
	kind, _, _ := strings.Cut(label, "/")
	return kind == "video" || kind == "audio" || strings.HasPrefix(label, "application/pdf")
}

func (s *images) takes(mediaType string) bool {
	return slices.Contains(s.MediaTypes, mediaType) || s.MediaTypes == nil && strings.HasPrefix(mediaType, "image/")
}

func (s *images) boundsFor(b *chain.Block, header raster.Header) raster.Bounds {
	tr := b.Turn().Transcript()
	bounds := s.hardBounds(b, header)
	if s.PreferredSide > 0 && header.Side() > s.PreferredSide {
		if !s.asked {
			s.asked, s.coordinates = true, s.Coordinates != nil && s.Coordinates(tr)
		}
		if !s.coordinates && !b.Unscaled() && !s.sizeIsStated(header) {
			bounds.Side = min(bounds.Side, s.PreferredSide)
		}
	}
	return bounds
}

// sizeIsStated reports whether the model is told the image's size, and so works out coordinates from it.
func (s *images) sizeIsStated(header raster.Header) bool {
	if s.stated == nil {
		s.stated = statedSizes{}
		for _, t := range s.neighbours {
			s.stated.collect(t.Text())
		}
	}
	return s.stated.has(header.Width, header.Height)
}

// hardBounds are the target's own.
func (s *images) hardBounds(b *chain.Block, header raster.Header) raster.Bounds {
	bounds := raster.Bounds{Side: cmp.Or(s.MaxSide, math.MaxInt), Bytes: cmp.Or(s.MaxBytes, math.MaxInt)}
	if s.ManyImages > 0 && min(header.Side(), bounds.Side) > s.ManyImagesSide && b.Turn().Transcript().Images()+s.documents > s.ManyImages {
		bounds.Side = s.ManyImagesSide
	}
	return bounds
}

func (s *images) flush() error {
	if len(s.jobs) == 0 {
		return nil
	}
	ctx := s.held[0].Transcript().Context()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range s.jobs {
		job := &s.jobs[i]
		group.Go(func() (err error) {
			defer recoverInto(&err)
			job.shrunk, err = s.cache.shrink(ctx, job.data, job.header, job.bounds)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, job := range s.jobs {
		switch {
		case job.shrunk != nil:
			job.block.SetImage(raster.MediaType, job.shrunk, "the image is past a limit of size or type; re-encode it")
		case !job.optional || !raster.IsUnusualJPEG(job.data, job.header):
			job.block.ReplaceWithText(s.Note, "the image is past a limit and cannot be re-encoded; replace it with a note")
		}
	}
	held := s.held
	s.held, s.jobs = s.held[:0], s.jobs[:0]
	return s.pass(held)
}
