// Package raster reads the headers of images, and shrinks them. It knows nothing
// of transcripts.
package raster

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// A Header is what an image says about itself before its pixels.
type Header struct {
	MediaType string
	// Width and Height are as stored, before any turning. They are zero for a
	// format that cannot be decoded here.
	Width, Height int
	// Depth is the most bytes for each pixel that decoding holds at once.
	Depth int
	// Progressive is set for a JPEG that may go over all its pixels many times.
	Progressive bool
}

// Decodable reports whether Shrink knows the format.
func (h Header) Decodable() bool { return h.Width > 0 }

// Side returns the longer side.
func (h Header) Side() int { return max(h.Width, h.Height) }

// Pixels returns the area.
func (h Header) Pixels() int64 { return int64(h.Width) * int64(h.Height) }

// ReadHeader decodes just as much base64 as it takes to identify an image. It
// reports false if the data is no image, or ends within its header.
func ReadHeader(data Base64) (Header, bool) {
	var start [32]byte
	n, _ := data.ReadAt(start[:], 0)
	head := start[:n]
	at := func(offset int, magic string) bool {
		return len(head) > offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	little, big := binary.LittleEndian, binary.BigEndian

	var h Header
	switch {
	case at(0, "\xff\xd8\xff"):
		h = jpegHeader(data)
	case at(0, "\x89PNG\r\n\x1a\n") && at(12, "IHDR") && n > 24:
		h = sized("image/png", int(big.Uint32(head[16:])&0x7fffffff), int(big.Uint32(head[20:])&0x7fffffff), pngDepth(start[24], start[25], start[28]))
	case (at(0, "GIF87a") || at(0, "GIF89a")) && n > 12:
		h = sized("image/gif", int(little.Uint16(head[6:])), int(little.Uint16(head[8:])), 2)
	case at(0, "RIFF") && at(8, "WEBP") && n >= 30:
		h = webpHeader(head)
	case at(0, "BM"):
		h = configHeader("image/bmp", bmp.DecodeConfig, data)
	case at(0, "II*\x00"), at(0, "MM\x00*"):
		h = configHeader("image/tiff", tiff.DecodeConfig, data)
	case at(4, "ftypavi"):
		return Header{MediaType: "image/avif"}, true
	case at(4, "ftyphei"), at(4, "ftyphev"):
		return Header{MediaType: "image/heic"}, true
	case at(4, "ftypmif1"), at(4, "ftypmsf1"):
		return Header{MediaType: "image/heif"}, true
	}
	return h, h.Width > 0 && h.Height > 0
}

func sized(mediaType string, width, height, depth int) Header {
	return Header{MediaType: mediaType, Width: width, Height: height, Depth: depth}
}

func pngDepth(bits, colour, interlace byte) int {
	const palette = 3
	depth := 4 // grey too, if one shade is transparent
	if colour == palette {
		depth = 1
	}
	if bits == 16 {
		depth *= 2
	}
	if interlace != 0 {
		depth *= 2
	}
	return depth
}

func configHeader(mediaType string, decode func(io.Reader) (image.Config, error), data Base64) Header {
	config, err := decode(io.NewSectionReader(data, 0, int64(len(data))))
	if err != nil {
		return Header{}
	}
	return sized(mediaType, config.Width, config.Height, 16) // 16-bit samples, and a strip as large as the image
}

func webpHeader(head []byte) Header {
	const sideMask = 1<<14 - 1
	word := func(offset int) int { return int(binary.LittleEndian.Uint32(head[offset:]) & 0x7fffffff) }
	switch string(head[12:16]) {
	case "VP8X":
		return sized("image/webp", word(24)&0xffffff+1, word(26)>>8+1, 8)
	case "VP8L":
		return sized("image/webp", word(21)&sideMask+1, word(21)>>14&sideMask+1, 8)
	case "VP8 ":
		return sized("image/webp", word(26)&sideMask, word(26)>>16&sideMask, 2)
	}
	return Header{}
}
