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

// Memory returns the most bytes that decoding can take.
func (h Header) Memory() int64 { return h.Pixels() * int64(h.Depth) }

// Cost returns the work of shrinking the image, where one pixel of an 8-bit PNG is 1.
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
	const (
		overhead     = 4_000_000 // resampling and encoding cost about the same for every image
		scansPerPass = 12        // that many scans of a progressive JPEG cost as much as decoding it once
	)
	scans := int64(0)
	if h.MediaType == "image/jpeg" {
		scans = countScans(data)
	}
	if scans > MaxScans {
		return 0, "scans"
	}
	if !h.Progressive {
		scans *= scansPerPass / 4 // each scan of a sequential file does the whole work for a component
	}
	decoding := h.Pixels() * int64(max(h.Depth/4, 1))
	extraScans := h.Pixels() * max(scans-scansPerPass/4, 0) / scansPerPass
	return min(overhead, 4*h.Pixels()) + decoding + extraScans, ""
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
// the input. It starts with enough for twenty large photos, and grows with the bytes of each
// image. The zero value is ready to use.
type Allowance struct{ spent int64 }

const freeWork, workPerByte = 350_000_000, 20

// Spend reports whether the work on an image is allowed, and if so counts it.
func (a *Allowance) Spend(work int64, data Base64) bool {
	a.spent -= workPerByte * data.fileSize()
	if a.spent+work > freeWork {
		return false
	}
	a.spent += work
	return true
}
