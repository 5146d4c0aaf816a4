package raster

import (
	"bytes"

	"github.com/cloudwego/base64x"
)

// The limits on decoding one image, besides the caller's on its area.
const (
	MaxSide   = 65_535
	MaxMemory = 512 << 20
	MaxScans  = 100
	// No format packs a real picture much tighter than deflate does a blank one.
	freePixels, maxPixelsPerByte = 16_000_000, 2000
)

// Memory returns the bytes that decoding takes.
func (h Header) Memory() int64 { return h.Pixels() * int64(h.Depth) }

// Cost returns the work of shrinking the image, counted in the pixels of a plain one. If
// that is past a limit, it returns the limit's name instead.
func (h Header) Cost(data Base64) (work int64, limit string) {
	switch {
	case h.Side() > MaxSide:
		return 0, "a side's length"
	case h.Memory() > MaxMemory:
		return 0, "memory"
	case h.Pixels() > freePixels+maxPixelsPerByte*data.fileSize():
		return 0, "pixels for each byte"
	}
	// Resampling and encoding cost about the same for every image.
	const overhead, scansPerPass = 4_000_000, 12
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
	return min(overhead, 4*h.Pixels()) + h.Pixels()*int64(max(h.Depth/4, 1)) + h.Pixels()*max(scans-scansPerPass/4, 0)/scansPerPass, ""
}

func (b Base64) fileSize() int64 { return int64(len(b)) / 4 * 3 }

// countScans counts the marker of a scan, which compressed data cannot hold. Metadata may, by chance.
func countScans(data Base64) (scans int64) {
	scratch, _ := scratches.Get().(*[piece]byte)
	defer scratches.Put(scratch)
	if !data.Standard() {
		data = Standardize(data)
	}
	// A scan's header is short, and its marker is followed by that length.
	marker := []byte{0xff, markerStartOfScan, 0}
	const overlap = 4 // of base64, so that no marker is split; it holds one only once in a while
	for ; len(data) > overlap; data = data[min(piece-overlap, len(data)):] {
		n, _ := base64x.StdEncoding.Decode(scratch[:], data[:min(piece, len(data))])
		scans += int64(bytes.Count(scratch[:max(n, 0)], marker))
	}
	return scans
}

// An Allowance is how much work a transcript may ask for: that of twenty large photos, and
// more as its images bring bytes, so that time grows no faster than the input. The zero
// value is that of a new transcript.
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
