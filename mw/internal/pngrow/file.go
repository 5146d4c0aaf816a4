// Package pngrow decodes a PNG one row at a time, so that the full bitmap never exists.
// It reads every colour type and bit depth, interlaced or not.
package pngrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"iter"
	"slices"
)

const signature = "\x89PNG\r\n\x1a\n"

// maxSide keeps a row's length from overflowing, and its buffers small.
const maxSide = 1<<16 - 1

// The colour types of the specification.
const (
	grey      = 0
	rgb       = 2
	indexed   = 3
	greyAlpha = 4
	rgbAlpha  = 6
)

// colourTypes has the samples in a pixel of each type, and the bit depths that it allows.
var colourTypes = [7]struct {
	samples int
	depths  []int
}{
	grey: {1, []int{1, 2, 4, 8, 16}}, rgb: {3, []int{8, 16}}, indexed: {1, []int{1, 2, 4, 8}},
	greyAlpha: {2, []int{8, 16}}, rgbAlpha: {4, []int{8, 16}},
}

// A File is a PNG whose chunks have been checked.
type File struct {
	Size image.Point
	// Channels is the number of bytes for each pixel in a decoded row: 1 for an index
	// into Palette, 3 for RGB, or 4 for RGB and straight alpha.
	Channels int
	Palette  color.Palette // nil unless Channels is 1

	colourType, depth, samples int
	interlaced                 bool
	transparent                []byte   // the one stored pixel that is transparent, if there is no palette or alpha
	compressed                 [][]byte // the IDAT chunks
}

// A Chunk is a whole chunk of a PNG: length, type, data and checksum.
type Chunk []byte

// Type returns the four letters that name the chunk.
func (c Chunk) Type() string { return string(c[4:8]) }

// Data returns the content of the chunk.
func (c Chunk) Data() []byte { return c[8 : len(c)-4] }

func (c Chunk) intact() bool {
	return crc32.ChecksumIEEE(c[4:len(c)-4]) == binary.BigEndian.Uint32(c[len(c)-4:])
}

// Chunks yields the chunks before IEND. It stops early if the file is cut off or is no PNG.
func Chunks(file []byte) iter.Seq[Chunk] {
	const framing = 12
	return func(yield func(Chunk) bool) {
		rest, isPNG := bytes.CutPrefix(file, []byte(signature))
		for isPNG && len(rest) >= framing {
			end := framing + int64(binary.BigEndian.Uint32(rest))
			if end > int64(len(rest)) || Chunk(rest).Type() == "IEND" || !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Open reads the chunks that describe the pixels. Like libpng, it ignores damage in any other chunk.
func Open(file []byte) (*File, error) {
	var header, palette, transparency []byte
	f := new(File)
	for chunk := range Chunks(file) {
		switch chunk.Type() {
		case "IHDR":
			header = chunk.Data()
		case "PLTE":
			palette = chunk.Data()
		case "tRNS":
			transparency = chunk.Data()
		case "IDAT":
			if len(f.compressed) == 0 && !f.readHeader(header) {
				return nil, errors.New("the PNG has no valid header")
			}
			f.compressed = append(f.compressed, chunk.Data())
		default:
			continue
		}
		if !chunk.intact() {
			return nil, fmt.Errorf("the PNG's %s chunk has a wrong checksum", chunk.Type())
		}
	}
	if f.compressed == nil || f.colourType == indexed && palette == nil {
		return nil, errors.New("the PNG lacks its pixels or its palette")
	}
	f.chooseChannels(palette, transparency)
	return f, nil
}

// readHeader reports whether the IHDR chunk is valid.
func (f *File) readHeader(data []byte) bool {
	if len(data) != 13 || int(data[9]) >= len(colourTypes) {
		return false
	}
	width, height := binary.BigEndian.Uint32(data), binary.BigEndian.Uint32(data[4:])
	compression, filtering, interlacing := data[10], data[11], data[12]
	f.Size, f.interlaced = image.Pt(int(width), int(height)), interlacing == 1
	f.depth, f.colourType = int(data[8]), int(data[9])
	f.samples = colourTypes[f.colourType].samples
	return min(width, height) > 0 && max(width, height) <= maxSide &&
		slices.Contains(colourTypes[f.colourType].depths, f.depth) &&
		compression == 0 && filtering == 0 && interlacing <= 1
}
