package mw

import (
	"cmp"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/turnwash/turnwash/chain"
)

// ImageLimits configure [Images]. A limit of zero is no limit.
type ImageLimits struct {
	// PreferredSide is the side to which larger images are scaled down, to save tokens.
	// Scaling would move any coordinates that the model reads off an image. So an image is
	// exempt if it asks for full resolution, if its size is stated beside it, in the system prompt or
	// in the first user turn, or if Coordinates, which may be nil, reports true for its transcript.
	// The model's own images are exempt too.
	PreferredSide int
	Coordinates   func(*chain.Transcript) bool

	// MaxSide and MaxBytes are the target's hard limits. MaxBytes counts the base64.
	MaxSide, MaxBytes int
	// ManyImagesSide replaces MaxSide in a transcript with more than ManyImages images.
	ManyImages, ManyImagesSide int
	// DocumentsCount is set if the documents of a request count toward ManyImages.
	DocumentsCount bool
	// MediaTypes are the types that the target accepts. Nil means any image type.
	MediaTypes []string
	// LooseLabel is set if the target tolerates a wrong media type that is among MediaTypes.
	// LooseBase64 is set if it tolerates unpadded or URL-safe base64.
	LooseLabel, LooseBase64 bool

	// Refused has the limits that the target enforces, if some of these are only preferred. A change to an image
	// that breaks those is marked as mending a fault.
	Refused *ImageLimits

	// MaxPixels is the area past which an image is never decoded.
	MaxPixels int64
}

// Images keeps inline images within the limits, wherever they stand. One that
// fits is judged from its header and keeps its bytes. Others are re-encoded in
// parallel, through the cache, which may be nil. An image that cannot be re-encoded
// stays if the target's hard limits allow, and otherwise becomes texts.BadImage, or texts.CutMedium
// if newer images have used up the work that one transcript may cause. Links and signed images are left alone.
func Images(limits ImageLimits, cache *ImageCache, texts Placeholders) chain.Middleware {
	texts = texts.WithDefaults()
	cache = cmp.Or(cache, new(ImageCache))
	return func(next chain.Stage) chain.Stage {
		s := &images{ImageLimits: &limits, cache: cache, texts: &texts, next: next}
		if !limits.DocumentsCount {
			return s
		}
		// A document in a later turn counts too, so all turns are held until the end.
		return tail{holds: s.countDocuments}.wrap(s)
	}
}

// countDocuments counts the turn's documents. It reports false for a session, or a request without documents.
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
	texts *Placeholders
	next  chain.Stage

	documents          int
	asked, coordinates bool // whether Coordinates has been called, and its answer
	work               *imageWork
	seen               int // how many images have been inspected

	// held has the turns from the first job on. Jobs point into their bytes, which a chain.Queue might release.
	held []*chain.Turn
	jobs []imageJob
	// The turns after the first inspected of held are neighbours: they stand between two assistant turns. They are
	// inspected together, since the text of any of them may state the size of an image in another.
	inspected int
	stated    statedSizes // nil until an image among the neighbours needs it
	// opening has the sizes that the system and the user's first turn state, which hold for every image.
	opening  statedSizes
	prompted bool
}

// A session is processed in batches, so that its images are never all in memory.
const batchJobs, batchTurns, batchNeighbours = 8, 256, 32

func (s *images) ServeTurn(t *chain.Turn) error {
	// An assistant turn is not a neighbour of earlier turns. Those were first sent without it,
	// and must come out the same each time.
	isReply := t.Role() == chain.Assistant
	if isReply {
		if err := s.serveNeighbours(); err != nil {
			return err
		}
	}
	s.noteOpening(t)
	s.held = append(s.held, t)
	if isReply || s.PreferredSide <= 0 || t.Transcript().IsSession() && len(s.held)-s.inspected >= batchNeighbours {
		return s.serveNeighbours()
	}
	return nil
}

// noteOpening collects the sizes that the instructions for the whole conversation state.
func (s *images) noteOpening(t *chain.Turn) {
	if s.PreferredSide <= 0 || t.Role() != chain.System && (t.Role() != chain.User || s.prompted) {
		return
	}
	if s.opening == nil {
		s.opening = statedSizes{}
	}
	s.opening.collect(t.Text())
	s.prompted = s.prompted || t.Role() == chain.User
}

func (s *images) End() error {
	s.inspectNeighbours()
	if err := s.runJobs(); err != nil {
		return err
	}
	return end(s.next, s.held...)
}

func (s *images) inspectNeighbours() {
	for _, t := range s.held[s.inspected:] {
		if t.Has(chain.Image | chain.File | chain.ServerResult | chain.OtherKind) {
			for b := range t.AllBlocks() {
				s.inspect(b)
			}
		}
	}
	s.inspected, s.stated = len(s.held), nil
}

// serveNeighbours inspects the neighbours, and passes the held turns on unless their jobs can wait for more.
func (s *images) serveNeighbours() error {
	s.inspectNeighbours()
	if len(s.jobs) > 0 && (!s.held[0].Transcript().IsSession() || len(s.jobs) < batchJobs && len(s.held) < batchTurns) {
		return nil
	}
	if err := s.runJobs(); err != nil {
		return err
	}
	held := s.held
	s.held, s.jobs, s.inspected = s.held[:0], s.jobs[:0], 0
	return pass(s.next, held...)
}

func (s *images) runJobs() error {
	if len(s.jobs) == 0 {
		return nil
	}
	ctx := s.held[0].Transcript().Context()
	s.admit(ctx)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range s.jobs {
		job := &s.jobs[i]
		if !job.admitted {
			continue
		}
		group.Go(func() (err error) {
			defer recoverInto(&err)
			job.shrunk, err = s.cache.shrink(ctx, job.key, job.data, job.header, job.bounds)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, job := range s.jobs {
		s.finish(job)
	}
	return nil
}
