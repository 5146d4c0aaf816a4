package mw

import (
	"context"
	"slices"

	"github.com/turnwash/turnwash/mw/internal/raster"
)

// imageWork limits the decoding that one input may cause. It ignores the cache, so that the output does not
// depend on what is cached.
type imageWork struct {
	allowance raster.Allowance
	paid      map[string]bool // by imageKey, since the cache serves an image that comes again
	renewed   bool
}

type imageWorkKey struct{}

// ShareImageWork returns a context whose runs have one limit on the work of decoding images between them, as
// the entries of a batch and the attempts to send a request should. The runs must not overlap.
func ShareImageWork(ctx context.Context) context.Context {
	return context.WithValue(ctx, imageWorkKey{}, new(imageWork))
}

func imageWorkOf(ctx context.Context) *imageWork {
	if shared, ok := ctx.Value(imageWorkKey{}).(*imageWork); ok {
		return shared
	}
	return new(imageWork)
}

// spend reports whether the work on an image is allowed, and if so counts it.
func (w *imageWork) spend(key string, work int64, data raster.Base64) bool {
	if !w.paid[key] && w.allowance.Spend(work, data) {
		setKey(&w.paid, key, true)
	}
	return w.paid[key]
}

// admit decides which jobs may run. The images that would otherwise be lost come first, and among them the
// newest. The others come oldest first, so that they fare alike on every turn.
func (s *images) admit(ctx context.Context) {
	const newest = 100
	if s.work == nil {
		s.work = imageWorkOf(ctx)
	}
	// A session is read in pieces, so its newest images cannot go first. They get a fresh allowance instead.
	if tr := s.held[0].Transcript(); tr.IsSession() && !s.work.renewed && tr.Images()-s.seen < newest {
		s.work.allowance, s.work.renewed = raster.Allowance{}, true
	}
	for i, job := range slices.Backward(s.jobs) {
		s.jobs[i].admitted = !job.acceptable && s.work.spend(job.key, job.work, job.data)
	}
	for i, job := range s.jobs {
		s.jobs[i].admitted = job.admitted || job.acceptable && s.work.spend(job.key, job.work, job.data)
	}
}
