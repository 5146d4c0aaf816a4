package raster

import (
	"bytes"

	"github.com/cloudwego/base64x"
)

// The limits on decoding one image. The caller also limits its area.
const (
	MaxSide   = 65_535
	MaxMemory = 512 << 20
	MaxScans  = 100
	// An image may have freePixels, and maxPixelsPerByte more for each byte of its file.
	// A real picture does not compress better than that.
	freePixels, maxPixelsPerByte = 16_000_000, 2000
)

// Memory returns the size of the full bitmap and the decoder's buffers. A decoder that streams
// holds less, but the figure still tells a long job from a short one.
func (h Header) Memory() int64 { return h.Pixels() * int64(h.Depth) }

// ResultMemory returns the most bytes for scaling the image to the given side, turning it and encoding it.
func (h Header) ResultMemory(side int) int64 {
	const buffers, bytesPerPixel = 8 << 20, 8
	scale := min(float64(side)/float64(h.Side()), 1)
	return buffers + int64(float64(h.Pixels())*scale*scale)*bytesPerPixel
}

// Cost returns the work of shrinking the image, where one pixel of a baseline JPEG is 1.
// If the image is past a limit, Cost returns the limit's name instead.
func (h Header) Cost(data Base64) (work int64, limit string) {
	switch {
	case h.Side() > MaxSide:
		return 0, "a side's length"
	case h.Memory() > MaxMemory:
		return 0, "memory"
	case h.Pixels() > freePixels+maxPixelsPerByte*data.fileSize():
		return 0, "pixels for each byte"
	}
	work = h.Pixels() * int64(max(h.Depth/4, 1))
	switch h.MediaType {
	case "image/png":
		work /= 2
	case "image/jpeg":
		scans := countScans(data)
		if scans > MaxScans {
			return 0, "scans"
		}
		// A progressive scan costs a twelfth of a full decode, and a sequential one a quarter.
		// The first three twelfths are already counted.
		twelfths := scans
		if !h.Progressive {
			twelfths *= 3
		}
		work += h.Pixels() * max(twelfths-3, 0) / 12
	}
	const encoding = 1_000_000 // about the same for every image, unless it is tiny
	return work + min(encoding, 4*h.Pixels()), ""
}

func (b Base64) fileSize() int64 { return int64(len(b)) / 4 * 3 }

// countScans counts a JPEG's start-of-scan markers. Compressed data cannot contain those bytes.
// Metadata can, so the count may be a little high.
func countScans(data Base64) (scans int64) {
	scratch, _ := scratches.Get().(*[piece]byte)
	defer scratches.Put(scratch)
	if !data.Standard() {
		data = Standardize(data)
	}
	// The marker is followed by a length, whose high byte is zero.
	marker := []byte{0xff, markerStartOfScan, 0}
	const overlap = 4 // pieces overlap by one group of base64, so that no marker is split
	for ; len(data) > overlap; data = data[min(piece-overlap, len(data)):] {
		n, _ := base64x.StdEncoding.Decode(scratch[:], data[:min(piece, len(data))])
		scans += int64(bytes.Count(scratch[:max(n, 0)], marker))
	}
	return scans
}

// An Allowance limits the work on one transcript's images, so that time grows no faster than
// the input. It starts with enough for a hundred 4K screenshots, and grows with the bytes of each
// image. The zero value is ready to use.
type Allowance struct{ spent int64 }

const freeWork, workPerByte = 600_000_000, 20

// Spend reports whether the work on an image is allowed, and if so counts it.
func (a *Allowance) Spend(work int64, data Base64) bool {
	a.spent -= workPerByte * data.fileSize()
	if a.spent+work > freeWork {
		return false
	}
	a.spent += work
	return true
}
