package raster

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"io"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/mw/internal/baseline"
)

const (
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerRestart     = 0xd0 // the first of eight
	markerStartOfScan = 0xda
	markerApp1        = 0xe1
	markerApp2        = 0xe2

	exifPrefix, profilePrefix = "Exif\x00\x00", "ICC_PROFILE\x00"
)

// findSegment returns where the payload of the first wanted segment lies, or 0, 0 if there is none
// before the compressed data. wanted gets each segment's marker and the first six bytes of its payload.
func findSegment(r io.ReaderAt, wanted func(marker byte, start []byte) bool) (offset, length int64) {
	var head [10]byte
	for offset = 2; ; {
		if n, _ := r.ReadAt(head[:], offset); n < len(head) || head[0] == 0xff && head[1] == markerStartOfScan {
			return 0, 0
		}
		if head[0] != 0xff || head[1] == 0xff || head[1] == 0 { // padding, which decoders pass over
			offset++
			continue
		}
		if head[1]&0xf8 == markerRestart || head[1] == 1 { // markers without a segment
			offset += 2
			continue
		}
		length = int64(binary.BigEndian.Uint16(head[2:]))
		if wanted(head[1], head[4:]) {
			return offset + 4, max(length-2, 0)
		}
		offset += 2 + length
	}
}

func jpegHeader(data Base64) (h Header) {
	offset, _ := findSegment(data, func(marker byte, start []byte) bool {
		// The markers from C0 to CF start a frame, except for these three.
		if marker&0xf0 != 0xc0 || marker == markerHuffman || marker == 0xc8 || marker == 0xcc {
			return false
		}
		h = sized("image/jpeg", int(binary.BigEndian.Uint16(start[3:])), int(binary.BigEndian.Uint16(start[1:])), 0)
		h.Progressive = marker == markerProgressive
		return true
	})
	// Each component has a byte for its id, one for its sampling and one for its table.
	var frame [6 + 4*3]byte
	_, _ = data.ReadAt(frame[:], offset)
	components, samples, most := min(int(frame[5]), 4), 0, 1
	for i := range components {
		factors := int(frame[7+3*i]>>4) * int(frame[7+3*i]&0xf)
		samples, most = samples+factors, max(most, factors)
	}
	if h.Progressive {
		samples *= 5 // image/jpeg also keeps a coefficient of four bytes for each sample
	}
	h.Grey, h.Depth = components == 1, max((samples+most-1)/most, 1)
	if components == 4 || components == 3 && frame[6] == 'R' {
		h.Depth += 4 // image/jpeg copies the planes of CMYK and RGB into another image
	}
	return h
}

func jpegMetadata(file []byte) (m metadata) {
	m.exif = appSegment(file, markerApp1, exifPrefix)
	// A profile's segment starts with its number and the count of segments.
	if part := appSegment(file, markerApp2, profilePrefix); len(part) > 2 && part[1] > 1 {
		m.otherColours = true
	} else if len(part) > 2 {
		m.profile = part[2:]
	}
	return m
}

// appSegment returns what follows the prefix in the first segment that has the marker and the prefix, or nil.
func appSegment(file []byte, marker byte, prefix string) []byte {
	offset, length := findSegment(bytes.NewReader(file), func(found byte, start []byte) bool {
		return found == marker && strings.HasPrefix(prefix, string(start))
	})
	payload, ok := bytes.CutPrefix(file[offset:min(offset+length, int64(len(file)))], []byte(prefix))
	if !ok {
		return nil
	}
	return payload
}

func (c *canvas) drawJPEG(ctx context.Context, file []byte) error {
	isHuffman := func(marker byte, _ []byte) bool { return marker == markerHuffman }
	if offset, _ := findSegment(bytes.NewReader(file), isHuffman); offset == 0 {
		file = slices.Concat(file[:2], baseline.StandardHuffmanSegment(), file[2:])
	}
	if c.drawReduced(ctx, file) {
		return nil
	}
	return c.drawWhole(ctx, file)
}

// drawReduced draws a baseline JPEG without decoding it at its full size. It reports false for
// any other JPEG, and if the canvas is more than half the size of the source.
func (c *canvas) drawReduced(ctx context.Context, file []byte) bool {
	reducesTooFar := func(factor int) bool {
		needed := c.Rect.Size().Mul(factor)
		return c.source.X < needed.X && c.source.Y < needed.Y || min(c.source.X, c.source.Y) < 8*factor
	}
	factor := 8
	for factor > 1 && reducesTooFar(factor) {
		factor /= 2
	}
	f, err := baseline.Open(file)
	if factor == 1 || err != nil || f.Size != c.source {
		return false
	}
	c.start(image.Pt(factor, factor), f.Subsampling.Mul(factor))
	return f.Decode(ctx, factor, c.add) == nil
}
