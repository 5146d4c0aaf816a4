package provider

import "github.com/turnwash/turnwash/mw"

// The defaults for images.
const (
	DefaultImageSide   = 1200
	DefaultImagePixels = 100_000_000
	DefaultImageCache  = 64 << 20
)

var sharedImageCache = mw.NewImageCache(DefaultImageCache)

// WithImageSide sets the longest side, in pixels, past which an image is scaled
// down outside minimal mode. Zero leaves only the target's own limits.
func WithImageSide(pixels int) Option { return func(c *config) { c.imageSide = pixels } }

// WithImageBytes lowers the limit on the length of an image's base64 below the
// target's own.
func WithImageBytes(n int) Option { return func(c *config) { c.imageBytes = n } }

// WithImagePixels sets the largest image, in pixels, that may be decoded. If a larger image needs to shrink,
// it is replaced by a note.
func WithImagePixels(n int64) Option { return func(c *config) { c.imagePixels = n } }

// WithImageCache replaces the cache of [DefaultImageCache] bytes that the whole
// process shares.
func WithImageCache(cache *mw.ImageCache) Option {
	return func(c *config) {
		if cache != nil {
			c.imageCache = cache
		}
	}
}
