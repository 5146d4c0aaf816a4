package raster

import (
	"image"
	"image/draw"
)

// planarRows returns a row of each plane, good until the next call. They may run on past their ends.
type planarRows func(y int) (luma, blue, red []byte)

// rowsOf returns the rows of src on white, and how many pixels a sample of colour covers. It
// converts row by row, since a copy of the whole would take more memory than the decoder did.
func rowsOf(src image.Image, size image.Point) (rows planarRows, covers image.Point) {
	isWhole := src.Bounds() == image.Rectangle{Max: size} // a GIF's first frame need not be
	if photo, ok := src.(*image.YCbCr); ok && isWhole && subsampling[photo.SubsampleRatio].X > 0 {
		return func(y int) (luma, blue, red []byte) {
			chroma := photo.COffset(0, y)
			return photo.Y[photo.YOffset(0, y):], photo.Cb[chroma:], photo.Cr[chroma:]
		}, subsampling[photo.SubsampleRatio]
	}
	if indexed, ok := src.(*image.Paletted); ok && isWhole {
		return indexedRows(indexed), image.Pt(2, 1)
	}
	return convertedRows(src, size.X), image.Pt(2, 1)
}

var subsampling = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1}, image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio422: {2, 1}, image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio411: {4, 1}, image.YCbCrSubsampleRatio410: {4, 2},
}

// A shade is a colour as Y, Cb and Cr in fields of 21 bits, each with 12 bits of fraction.
// So one multiplication converts a channel for all three, and two shades can be added.
type shade uint64

const (
	fractionBits, fieldBits = 12, 21
	cb, cr                  = 1 << fieldBits, 1 << (2 * fieldBits)
)

// shadeOf has the weights of JFIF. The offsets include what rounds each field.
func shadeOf(r, g, b byte) shade {
	const (
		red, green, blue = 1225 - 691*cb + 2048*cr, 2404 - 1357*cb - 1715*cr, 467 + 2048*cb - 333*cr
		offsets          = 1<<(fractionBits-1) + (257<<(fractionBits-1)-1)*(cb+cr)
	)
	return shade(int64(r)*red + int64(g)*green + int64(b)*blue + offsets)
}

// A planarRow has a sample of colour for every two pixels.
type planarRow struct{ luma, blue, red []byte }

func newPlanarRow(width int) planarRow {
	pairs := (width + 1) / 2
	return planarRow{make([]byte, 2*pairs), make([]byte, pairs), make([]byte, pairs)}
}

func (r *planarRow) setPair(x int, left, right shade) {
	both := left + right
	r.luma[2*x], r.luma[2*x+1] = byte(left>>fractionBits), byte(right>>fractionBits)
	r.blue[x], r.red[x] = byte(both/cb>>(fractionBits+1)), byte(both/cr>>(fractionBits+1))
}

func indexedRows(src *image.Paletted) planarRows {
	var shades [256]shade
	for i, c := range src.Palette[:min(len(src.Palette), len(shades))] {
		r, g, b, a := c.RGBA()
		shades[i] = shadeOf(byte((r+0xffff-a)>>8), byte((g+0xffff-a)>>8), byte((b+0xffff-a)>>8))
	}
	row := newPlanarRow(src.Rect.Dx())
	return func(y int) (luma, blue, red []byte) {
		indexes := src.Pix[y*src.Stride:][:src.Rect.Dx()]
		for x := range row.blue {
			row.setPair(x, shades[indexes[2*x]], shades[indexes[min(2*x+1, len(indexes)-1)]])
		}
		return row.luma, row.blue, row.red
	}
}

func convertedRows(src image.Image, width int) planarRows {
	row, pixels := newPlanarRow(width), make([]byte, 4*(width+1))
	return func(y int) (luma, blue, red []byte) {
		onWhite(pixels[:4*width], src, y)
		copy(pixels[4*width:], pixels[4*width-4:])
		for x := range row.blue {
			p := (*[8]byte)(pixels[8*x:])
			row.setPair(x, shadeOf(p[0], p[1], p[2]), shadeOf(p[4], p[5], p[6]))
		}
		return row.luma, row.blue, row.red
	}
}

// onWhite fills row with one of src on white, as RGB and a spare byte.
func onWhite(row []byte, src image.Image, y int) {
	line := image.Rect(0, y, len(row)/4, y+1)
	if straight, ok := src.(*image.NRGBA); ok && line.In(straight.Rect) {
		copy(row, straight.Pix[straight.PixOffset(0, y):])
		for pix := row; len(pix) >= 4; pix = pix[4:] {
			if alpha := uint32(pix[3]); alpha != 0xff {
				for i, c := range pix[:3] {
					pix[i] = byte((uint32(c)*alpha + 0xff*(0xff-alpha) + 0x7f) / 0xff)
				}
			}
		}
		return
	}
	clear(row)
	draw.Draw(&image.RGBA{Pix: row, Stride: len(row), Rect: line}, line, src, line.Min, draw.Src)
	for pix := row; len(pix) >= 4; pix = pix[4:] {
		if white := 0xff - pix[3]; white != 0 { // the colours are premultiplied
			pix[0], pix[1], pix[2] = pix[0]+white, pix[1]+white, pix[2]+white
		}
	}
}
