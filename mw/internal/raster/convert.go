package raster

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
)

// A shade is a colour's Y, Cb and Cr packed in one word, in fields of 21 bits with 12 bits of fraction.
// One multiplication then applies a channel's three weights, and two shades can be added.
type shade uint64

const (
	fractionBits, fieldBits = 12, 21
	cb, cr                  = 1 << fieldBits, 1 << (2 * fieldBits) // the units of those fields
)

// shadeOf converts with the weights of JFIF. The offsets centre Cb and Cr on 128, and round each field.
func shadeOf(r, g, b byte) shade {
	const (
		red, green, blue = 1225 - 691*cb + 2048*cr, 2404 - 1357*cb - 1715*cr, 467 + 2048*cb - 333*cr
		offsets          = 1<<(fractionBits-1) + (257<<(fractionBits-1)-1)*(cb+cr)
	)
	return shade(int64(r)*red + int64(g)*green + int64(b)*blue + offsets)
}

// shadeOnWhite converts a pixel with straight alpha, as it looks on a white background.
func shadeOnWhite(pixel []byte) shade {
	alpha := uint32(pixel[3])
	blend := func(c byte) byte { return byte((uint32(c)*alpha + 0xff*(0xff-alpha) + 0x7f) / 0xff) }
	return shadeOf(blend(pixel[0]), blend(pixel[1]), blend(pixel[2]))
}

// A converter turns rows of pixels into Y, Cb and Cr, and adds them to a canvas.
// Each pair of pixels shares one sample of Cb and Cr.
type converter struct {
	canvas   *canvas
	channels int // 1 for indexes into palette, 3 for RGB, 4 for RGB and straight alpha
	palette  [256]shade
	// pixels is the latest row, padded to whole stretches. The three planes hold its conversion.
	pixels, luma, blue, red []byte
	started                 bool
}

// newConverter starts the canvas, and returns the converter that feeds it.
func (c *canvas) newConverter(channels int, palette color.Palette) *converter {
	c.start(image.Pt(1, 1), image.Pt(2, 1))
	pairs := c.source.X/2 + stretch
	v := &converter{
		canvas: c, channels: channels, pixels: make([]byte, 2*pairs*channels),
		luma: make([]byte, 2*pairs), blue: make([]byte, pairs), red: make([]byte, pairs),
	}
	for i, entry := range palette[:min(len(palette), len(v.palette))] {
		p, _ := color.NRGBAModel.Convert(entry).(color.NRGBA)
		v.palette[i] = shadeOnWhite([]byte{p.R, p.G, p.B, p.A})
	}
	return v
}

// stretch is the number of pairs that are converted together.
const stretch = 16

// add converts only the stretches that differ from the row above. In a screenshot those are few.
func (v *converter) add(row []byte) {
	size := 2 * stretch * v.channels
	for x, rest := 0, row; len(rest) > 0; x += stretch {
		pixels, fresh := v.pixels[2*x*v.channels:][:size], rest[:min(size, len(rest))]
		rest = rest[len(fresh):]
		if v.started && bytes.HasPrefix(pixels, fresh) {
			continue
		}
		if copy(pixels, fresh) < size {
			copy(pixels[len(fresh):], row[len(row)-v.channels:]) // an odd last pixel pairs with a copy of itself
		}
		v.convert(pixels, (*[2 * stretch]byte)(v.luma[2*x:]), (*[stretch]byte)(v.blue[x:]), (*[stretch]byte)(v.red[x:]))
	}
	v.started = true
	width := v.canvas.source.X
	v.canvas.add(0, v.luma[:width])
	v.canvas.add(1, v.blue[:(width+1)/2])
	v.canvas.add(2, v.red[:(width+1)/2])
}

// convert fills one stretch of the planes. Its arrays have fixed sizes, which spares the loops their bounds checks.
func (v *converter) convert(pixels []byte, luma *[2 * stretch]byte, blue, red *[stretch]byte) {
	set := func(x int, left, right shade) {
		both := left + right
		luma[2*x], luma[2*x+1] = byte(left>>fractionBits), byte(right>>fractionBits)
		blue[x], red[x] = byte(both/cb>>(fractionBits+1)), byte(both/cr>>(fractionBits+1))
	}
	switch v.channels {
	case 1:
		p := (*[2 * stretch]byte)(pixels)
		for x := range stretch {
			set(x, v.palette[p[2*x]], v.palette[p[2*x+1]])
		}
	case 3:
		p := (*[6 * stretch]byte)(pixels)
		for x := range stretch {
			set(x, shadeOf(p[6*x], p[6*x+1], p[6*x+2]), shadeOf(p[6*x+3], p[6*x+4], p[6*x+5]))
		}
	default:
		for x := range stretch {
			if p := pixels[8*x : 8*x+8]; p[3]&p[7] == 0xff {
				set(x, shadeOf(p[0], p[1], p[2]), shadeOf(p[4], p[5], p[6]))
			} else {
				set(x, shadeOnWhite(p), shadeOnWhite(p[4:]))
			}
		}
	}
}

// drawOnWhite fills row with row y of src on a white background, as opaque RGBA.
func drawOnWhite(row []byte, src image.Image, y int) {
	line := image.Rect(0, y, len(row)/4, y+1)
	clear(row)
	draw.Draw(&image.RGBA{Pix: row, Stride: len(row), Rect: line}, line, src, line.Min, draw.Src)
	for pix := row; len(pix) >= 4; pix = pix[4:] {
		if white := 0xff - pix[3]; white != 0 { // the colours are premultiplied by alpha
			pix[0], pix[1], pix[2], pix[3] = pix[0]+white, pix[1]+white, pix[2]+white, 0xff
		}
	}
}

// isInvisible reports whether every pixel is fully transparent.
func isInvisible(m *image.NRGBA) bool {
	for i := 3; i < len(m.Pix); i += 4 {
		if m.Pix[i] != 0 {
			return false
		}
	}
	return true
}

func makeOpaque(m *image.NRGBA) {
	for i := 3; i < len(m.Pix); i += 4 {
		m.Pix[i] = 0xff
	}
}
