package raster

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"iter"
	"slices"

	"golang.org/x/image/webp"
)

const riffHeaderSize, chunkHeaderSize = 12, 8

// riffChunks yields the name and data of each chunk, and stops at one that is cut off.
func riffChunks(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for len(data) >= chunkHeaderSize {
			end := chunkHeaderSize + int64(binary.LittleEndian.Uint32(data[4:]))
			if end > int64(len(data)) || !yield(string(data[:4]), data[chunkHeaderSize:end]) {
				return
			}
			data = data[min(end+end%2, int64(len(data))):]
		}
	}
}

func riffChunk(name string, data []byte) []byte {
	header := binary.LittleEndian.AppendUint32([]byte(name), uint32(len(data)))
	return slices.Concat(header, data, make([]byte, len(data)%2))
}

func webpMetadata(file []byte) (m metadata) {
	for name, data := range riffChunks(file[riffHeaderSize:]) {
		switch name {
		case "EXIF":
			m.exif = data
		case "ICCP":
			m.profile = data
		}
	}
	return m
}

// A webpFrame is the pixels of a still WebP, or the first frame of an animation.
type webpFrame struct {
	area        image.Rectangle
	codec       string // the name of the chunk with the pixels
	data, alpha []byte
}

func firstFrame(file []byte, size image.Point) (webpFrame, error) {
	frame, chunks := webpFrame{area: image.Rectangle{Max: size}}, file[riffHeaderSize:]
	for name, data := range riffChunks(chunks) {
		if name == "ANMF" && len(data) >= 16 {
			field := func(i int) int { return int(binary.LittleEndian.Uint32(data[3*i:]) & 0xffffff) }
			frame.area = image.Rect(0, 0, field(2)+1, field(3)+1).Add(image.Pt(2*field(0), 2*field(1)))
			chunks = data[16:]
			break
		}
	}
	for name, data := range riffChunks(chunks) {
		switch name {
		case "ALPH":
			frame.alpha = data
		case "VP8 ", "VP8L":
			frame.codec, frame.data = name, data
			if frame.area.Empty() || !frame.area.In(image.Rectangle{Max: size}) {
				return frame, errWrongSize
			}
			return frame, nil
		}
	}
	return frame, errors.New("the WebP has no whole frame")
}

// file returns the frame as a WebP of its own. x/image/webp reads no animations, and is stricter
// than libwebp about the alpha flag. It checks the frame against the size that is given here.
func (f webpFrame) file() []byte {
	const alphaFlag = 1 << 4
	var header [11]byte // flags, three reserved bytes, and each side less one in three bytes
	binary.LittleEndian.PutUint32(header[4:], uint32(f.area.Dx()-1))
	binary.LittleEndian.PutUint32(header[7:], uint32(f.area.Dy()-1))
	var alpha []byte
	if f.alpha != nil && f.codec == "VP8 " {
		header[0], alpha = alphaFlag, riffChunk("ALPH", f.alpha)
	}
	chunks := slices.Concat([]byte("WEBP"), riffChunk("VP8X", header[:10]), alpha, riffChunk(f.codec, f.data))
	return riffChunk("RIFF", chunks)
}

func (c *canvas) drawWebP(ctx context.Context, file []byte) error {
	frame, err := firstFrame(file, c.source)
	if err != nil {
		return err
	}
	pixels, err := webp.Decode(newCancellable(ctx, frame.file()))
	if err != nil {
		return err
	}
	switch m := pixels.(type) {
	case *image.NRGBA:
		m.Rect = frame.area
		const alphaIsUsed = 0x10 // in the fifth byte of a lossless frame
		if frame.data[4]&alphaIsUsed == 0 {
			makeOpaque(m)
		}
	case *image.YCbCr:
		m.Rect = frame.area
		toFullRange(m)
	case *image.NYCbCrA:
		m.Rect = frame.area
		toFullRange(&m.YCbCr)
	}
	return c.draw(ctx, pixels)
}

// toFullRange widens the video range of a lossy WebP (Y from 16 to 235, Cb and Cr from 16 to 240)
// to the range of 0 to 255 that JPEG and image.YCbCr use.
func toFullRange(m *image.YCbCr) {
	widen := func(plane []byte, from, to, span int) {
		var widened [256]byte
		for i := range widened {
			widened[i] = byte(min(max(((i-from)*0xff+to*span+span/2)/span, 0), 0xff))
		}
		for i, sample := range plane {
			plane[i] = widened[sample]
		}
	}
	widen(m.Y, 16, 0, 235-16)
	widen(m.Cb, 128, 128, 240-16)
	widen(m.Cr, 128, 128, 240-16)
}
