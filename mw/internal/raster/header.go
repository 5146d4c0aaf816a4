// Package raster reads the headers of images, and shrinks them. It knows nothing
// of transcripts.
package raster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"io"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// A Header is what an image says about itself before its pixels.
type Header struct {
	MediaType string
	// Width and Height are as stored, before EXIF orientation is applied. They are zero for a
	// format that cannot be decoded here.
	Width, Height int
	// Depth is the bytes for each pixel that a decoder of the whole image needs.
	Depth int
	// Progressive is set for a progressive JPEG, whose decoder goes over the pixels once for each scan.
	Progressive bool
	// Grey is set if the format stores no colour.
	Grey bool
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
	little := binary.LittleEndian

	var h Header
	switch {
	case at(0, "\xff\xd8\xff"):
		h = jpegHeader(data)
	case at(0, "\x89PNG\r\n\x1a\n") && at(12, "IHDR") && n > 24:
		h = pngHeader(start[16:])
	case (at(0, "GIF87a") || at(0, "GIF89a")) && n > 12:
		h = sized("image/gif", int(little.Uint16(head[6:])), int(little.Uint16(head[8:])), 2)
	case at(0, "RIFF") && at(8, "WEBP") && n >= 30:
		h = webpHeader(head)
	case at(0, "BM") && at(15, "\x00\x00\x00"): // the high bytes of the header's length
		return configHeader("image/bmp", bmp.DecodeConfig, data)
	case at(0, "II*\x00"), at(0, "MM\x00*"):
		return configHeader("image/tiff", tiff.DecodeConfig, data)
	case at(4, "ftypavi"), at(4, "ftypmif1") && bytes.Contains(head, []byte("avif")):
		return Header{MediaType: "image/avif"}, true
	case at(4, "ftyphei"), at(4, "ftyphev"):
		return Header{MediaType: "image/heic"}, true
	case at(4, "ftypmif1"), at(4, "ftypmsf1"):
		return Header{MediaType: "image/heif"}, true
	case at(4, "JXL \r\n\x87\n"):
		return Header{MediaType: "image/jxl"}, true
	case at(4, "jP  \r\n\x87\n"):
		return Header{MediaType: "image/jp2"}, true
	}
	return h, h.Width > 0 && h.Height > 0
}

func sized(mediaType string, width, height, depth int) Header {
	return Header{MediaType: mediaType, Width: width, Height: height, Depth: depth}
}

// pngHeader reads the data of the IHDR chunk.
func pngHeader(data []byte) Header {
	const usesColour, indexed = 2, 3
	side := func(offset int) int { return int(binary.BigEndian.Uint32(data[offset:]) & 0x7fffffff) }
	bits, colourType, interlaced := data[8], data[9], data[12] != 0
	h := sized("image/png", side(0), side(4), 4)
	h.Grey = colourType&usesColour == 0
	if colourType == indexed {
		h.Depth = 1
	}
	if bits == 16 {
		h.Depth *= 2
	}
	if interlaced {
		h.Depth *= 2
	}
	return h
}

// configHeader asks a format's decoder. A variant that the decoder does not support is still an image.
func configHeader(mediaType string, decode func(io.Reader) (image.Config, error), data Base64) (Header, bool) {
	config, err := decode(io.NewSectionReader(data, 0, int64(len(data))))
	if err != nil {
		unsupported := errors.Is(err, bmp.ErrUnsupported) || errors.As(err, new(tiff.UnsupportedError))
		return Header{MediaType: mediaType}, unsupported
	}
	const worstDepth = 16 // 16-bit RGBA, held twice if a TIFF has only one strip
	h := sized(mediaType, config.Width, config.Height, worstDepth)
	h.Grey = config.ColorModel == color.GrayModel || config.ColorModel == color.Gray16Model
	return h, h.Width > 0 && h.Height > 0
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
