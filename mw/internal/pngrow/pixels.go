package pngrow

import (
	"encoding/binary"
	"image/color"
)

// chooseChannels sets Channels and Palette. Grey of up to 8 bits gets a palette of greys.
func (f *File) chooseChannels(palette []byte) {
	if f.colourType != indexed && (f.samples%2 == 0 || len(f.transparent) != 2*f.samples) {
		f.transparent = nil // it does not fit the colour type
	}
	switch {
	case f.colourType == indexed:
		f.Channels = 1
		var colours [3 * len(f.Palette)]byte // an index past the end is black
		copy(colours[:], palette)
		for i := range f.Palette {
			f.Palette[i] = color.NRGBA{colours[3*i], colours[3*i+1], colours[3*i+2], 0xff}
			if i < len(f.transparent) {
				f.Palette[i].A = f.transparent[i]
			}
		}
	case f.colourType == grey && f.depth <= 8:
		f.Channels = 1
		white := 1<<f.depth - 1
		for i := range white + 1 {
			level := byte(i * 0xff / white)
			f.Palette[i] = color.NRGBA{level, level, level, 0xff}
		}
		if f.transparent != nil {
			f.Palette[int(f.transparent[1])&white].A = 0
		}
	case f.colourType == rgb && f.depth == 8 && f.transparent == nil:
		f.Channels = 3
	default:
		f.Channels = 4
	}
}

// expand returns a stored row with Channels bytes for each pixel. That is the stored row
// itself if it has that form already, and otherwise dst.
func (f *File) expand(dst, stored []byte) []byte {
	switch {
	case f.depth == 8 && f.samples == f.Channels:
		return stored
	case f.depth < 8:
		for x := range dst {
			bit := x * f.depth
			dst[x] = stored[bit/8] << (bit % 8) >> (8 - f.depth)
		}
	default:
		f.expandToRGBA(dst, stored)
	}
	return dst
}

// expandToRGBA keeps the high byte of a 16-bit sample.
func (f *File) expandToRGBA(dst, stored []byte) {
	sampleSize := f.depth / 8
	pixelSize, green := f.samples*sampleSize, 0 // a grey sample serves for all three colours
	if f.samples >= 3 {
		green = sampleSize
	}
	for ; len(dst) >= 4; dst, stored = dst[4:], stored[pixelSize:] {
		dst[0], dst[1], dst[2], dst[3] = stored[0], stored[green], stored[2*green], 0xff
		if f.samples%2 == 0 {
			dst[3] = stored[pixelSize-sampleSize]
		} else if f.transparent != nil && f.isTransparent(stored) {
			dst[3] = 0
		}
	}
}

// isTransparent reports whether the first stored pixel has the colour of the tRNS chunk.
func (f *File) isTransparent(stored []byte) bool {
	for i := range f.samples {
		want := f.transparent[2*i:]
		if f.depth == 8 && stored[i] != want[1] ||
			f.depth == 16 && binary.BigEndian.Uint16(stored[2*i:]) != binary.BigEndian.Uint16(want) {
			return false
		}
	}
	return true
}
