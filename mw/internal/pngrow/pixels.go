package pngrow

import (
	"bytes"
	"image/color"
)

// chooseChannels sets Channels and Palette. Grey of up to 8 bits gets a palette of greys. The tRNS chunk has
// an alpha for each entry of a palette, or else the one colour that is transparent, with two bytes for each sample.
func (f *File) chooseChannels(palette, transparency []byte) {
	if f.colourType != indexed && (f.samples%2 == 0 || len(transparency) != 2*f.samples) {
		transparency = nil // it does not fit the colour type
	}
	alphas := bytes.Repeat([]byte{0xff}, 256)
	switch {
	case f.colourType == indexed:
		f.Channels = 1
		var colours [3 * 256]byte // an index past the end is black
		copy(colours[:], palette)
		copy(alphas, transparency)
		for i, alpha := range alphas {
			f.Palette = append(f.Palette, color.NRGBA{colours[3*i], colours[3*i+1], colours[3*i+2], alpha})
		}
	case f.colourType == grey && f.depth <= 8:
		f.Channels = 1
		white := 1<<f.depth - 1
		if transparency != nil {
			alphas[int(transparency[1])&white] = 0
		}
		for i := range white + 1 {
			level := byte(i * 0xff / white)
			f.Palette = append(f.Palette, color.NRGBA{level, level, level, alphas[i]})
		}
	case f.colourType != rgb || f.depth == 16:
		f.Channels, f.transparent = 4, transparency
	case transparency != nil:
		f.Channels, f.transparent = 4, []byte{transparency[1], transparency[3], transparency[5]}
	default:
		f.Channels = 3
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
		} else if f.transparent != nil && bytes.HasPrefix(stored, f.transparent) {
			dst[3] = 0
		}
	}
}
