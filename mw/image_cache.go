package mw

import (
	"container/list"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/turnwash/turnwash/mw/internal/raster"
)

// An ImageCache remembers re-encoded images, so that each is paid for once
// however many turns or concurrent requests carry it. It is safe for concurrent
// use. The zero value remembers nothing.
type ImageCache struct {
	flights singleflight.Group

	mu      sync.Mutex
	room    int // in bytes; negative only while evicting
	entries map[string]*list.Element
	recent  list.List // of cachedImage, the latest first
}

// A cachedImage has no data if the image could not be shrunk.
type cachedImage struct {
	key  string
	data []byte
}

func (c cachedImage) size() int {
	const overhead = 256
	return cap(c.data) + overhead
}

// NewImageCache returns a cache of at most maxBytes, which drops the images that
// were used least recently.
func NewImageCache(maxBytes int) *ImageCache {
	return &ImageCache{room: maxBytes}
}

// Decoding in the whole process shares two budgets of laneSize bytes: one for images that need up to
// smallImage, and one for the rest. So a small image never waits for a large one. An image that
// needs more than laneSize takes its whole lane.
const laneSize, smallImage = 96 << 20, 56 << 20

var smallLane, largeLane = semaphore.NewWeighted(laneSize), semaphore.NewWeighted(laneSize)

// shrink returns the image within the bounds, or nil if that cannot be done. It
// fails only if the context ends or the work panics, and does not read data after
// it returns.
func (c *ImageCache) shrink(
	ctx context.Context, key string, data raster.Base64, h raster.Header, bounds raster.Bounds,
) ([]byte, error) {
	if cached, ok := c.get(key); ok {
		return cached, nil
	}
	loan := &loan{data: data}
	defer loan.end()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case result := <-c.flights.DoChan(key, func() (any, error) { return c.fill(ctx, key, loan, h, bounds) }):
			// After any other error the request that was doing the work has given up, so this one takes over.
			if shrunk, _ := result.Val.([]byte); result.Err == nil || errors.Is(result.Err, errPanicked) {
				return shrunk, result.Err
			}
		}
	}
	return nil, ctx.Err()
}

func imageKey(data raster.Base64, bounds raster.Bounds) string {
	return fmt.Sprintf("%x %v", digest(data), bounds)
}

var digest = newDigest()

// newDigest returns GMAC under a secret key. As long as no digest is shown,
// nobody can make two images collide, and it is much faster than SHA-256,
// which would be most of the cost of a cached image.
func newDigest() func([]byte) []byte {
	key := make([]byte, 16)
	_, _ = rand.Read(key)          // never fails
	block, _ := aes.NewCipher(key) // nor does this, with a key of 16 bytes
	mac, err := cipher.NewGCM(block)
	if err != nil { // FIPS 140-only mode
		return func(data []byte) []byte { sum := sha256.Sum256(data); return sum[:] }
	}
	nonce := make([]byte, mac.NonceSize())
	return func(data []byte) []byte { return mac.Seal(nil, nonce, nil, data) }
}

// fill shrinks an image and caches the result, which is nil for a failure.
func (c *ImageCache) fill(
	ctx context.Context, key string, loan *loan, h raster.Header, bounds raster.Bounds,
) (_ []byte, err error) {
	defer recoverInto(&err)
	if cached, ok := c.get(key); ok { // another request finished it just now
		return cached, nil
	}
	memory := h.Memory() + h.ResultMemory(bounds.Side)
	lane, weight := smallLane, min(memory, laneSize)
	if memory > smallImage {
		lane = largeLane
	}
	if err := lane.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	defer lane.Release(weight)
	if memory > 2*laneSize {
		defer runtime.GC() // free this bitmap before the next one of its size is allocated
	}
	var shrunk []byte
	file, err := loan.decode()
	if err == nil {
		shrunk, err = raster.Shrink(ctx, file, h, bounds)
	}
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	c.put(cachedImage{key, shrunk})
	return shrunk, nil
}

var errPanicked = errors.New("re-encoding an image panicked")

// recoverInto is deferred on each goroutine that works on an image, where a panic
// would be out of the caller's reach and end the process.
func recoverInto(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("%w: %v", errPanicked, v)
	}
}

// A loan lends a transcript's bytes to the goroutine that shrinks an image. If the request is cancelled,
// that goroutine outlives the transcript, whose buffer is then reused. Ending the loan stops it from reading them.
type loan struct {
	mu   sync.Mutex
	data raster.Base64
}

func (l *loan) decode() ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.data == nil {
		return nil, errors.New("the transcript is gone")
	}
	return l.data.Decode()
}

func (l *loan) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.data = nil
}

func (c *ImageCache) get(key string) (data []byte, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.entries[key]
	if !ok {
		return nil, false
	}
	c.recent.MoveToFront(element)
	cached, _ := element.Value.(cachedImage)
	return cached.data, true
}

func (c *ImageCache) put(image cachedImage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	setKey(&c.entries, image.key, c.recent.PushFront(image))
	for c.room -= image.size(); c.room < 0 && c.recent.Len() > 0; {
		oldest, _ := c.recent.Remove(c.recent.Back()).(cachedImage)
		delete(c.entries, oldest.key)
		c.room += oldest.size()
	}
}
