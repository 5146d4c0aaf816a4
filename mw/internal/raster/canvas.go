package raster

import (
	"context"
	"image"

	"github.com/turnwash/turnwash/mw/internal/resample"
)

// A canvas is the scaled image, in the planes that a JPEG stores. Rows of the source are added from the top.
type canvas struct {
	*image.YCbCr
	source  image.Point // the size before scaling
	scalers []*resample.Scaler

	// encoder, unless it is nil, follows the rows as they become complete.
	encoder *follower
}

// newCanvas returns a canvas with the source's proportions, whose longer side is at most side.
func newCanvas(source image.Point, side int) *canvas {
	longer := int64(max(source.X, source.Y))
	scaled := func(length int) int { return max(int((int64(length)*min(int64(side), longer)+longer/2)/longer), 1) }
	area := image.Rect(0, 0, scaled(source.X), scaled(source.Y))
	return &canvas{YCbCr: image.NewYCbCr(area, image.YCbCrSubsampleRatio420), source: source}
}

// start prepares for the first row. luma and chroma say how many pixels of the source one sample of
// Y, and one of Cb or Cr, stands for. chroma is zero if the source is grey.
// After a decoder has failed, another can start again.
func (c *canvas) start(luma, chroma image.Point) {
	if c.encoder != nil {
		c.encoder.restart()
	}
	// One sample stands for dstStep pixels of the canvas, or for srcStep pixels of the source.
	scaler := func(dst []byte, dstStep int, srcStep image.Point) *resample.Scaler {
		axis := func(srcPixels, dstPixels, srcStep int) resample.Axis {
			source, result := (srcPixels+srcStep-1)/srcStep, (dstPixels+dstStep-1)/dstStep
			return resample.Axis{Source: source, Result: result, From: srcPixels * dstStep, To: dstPixels * srcStep}
		}
		return resample.New(dst, axis(c.source.X, c.Rect.Dx(), srcStep.X), axis(c.source.Y, c.Rect.Dy(), srcStep.Y))
	}
	c.scalers = []*resample.Scaler{scaler(c.Y, 1, luma)}
	if chroma == (image.Point{}) {
		const neutral = 0x80
		for i := range c.Cb {
			c.Cb[i], c.Cr[i] = neutral, neutral
		}
	} else {
		blue := scaler(c.Cb, 2, chroma)
		c.scalers = append(c.scalers, blue, blue.Into(c.Cr))
	}
}

// add takes the next row of the source's Y (plane 0), Cb (1) or Cr (2).
func (c *canvas) add(plane int, row []byte) {
	c.scalers[plane].Add(row)
	if c.encoder == nil {
		return
	}
	complete := c.scalers[0].Written()
	for _, chroma := range c.scalers[1:] {
		complete = min(complete, 2*chroma.Written())
	}
	c.encoder.advance(complete)
}

// draw scales a decoded image onto the canvas. What is transparent or outside its bounds becomes white.
func (c *canvas) draw(ctx context.Context, src image.Image) error {
	addRow := c.rowsOf(src)
	for y := 0; y < c.source.Y && ctx.Err() == nil; y++ {
		addRow(y)
	}
	return ctx.Err()
}

// rowsOf starts the canvas, and returns a function that adds row y of src to it.
func (c *canvas) rowsOf(src image.Image) func(y int) {
	isWhole := src.Bounds() == image.Rectangle{Max: c.source} // an animation's first frame can be smaller
	if m, ok := src.(*image.YCbCr); ok && isWhole && subsampling(m) != (image.Point{}) {
		chroma := subsampling(m)
		c.start(image.Pt(1, 1), chroma)
		width := (c.source.X + chroma.X - 1) / chroma.X
		return func(y int) {
			c.add(0, m.Y[m.YOffset(0, y):][:c.source.X])
			if at := m.COffset(0, y); y%chroma.Y == 0 {
				c.add(1, m.Cb[at:][:width])
				c.add(2, m.Cr[at:][:width])
			}
		}
	}
	if m, ok := src.(*image.Paletted); ok && isWhole {
		rows := c.newConverter(1, m.Palette)
		return func(y int) { rows.add(m.Pix[m.PixOffset(0, y):][:c.source.X]) }
	}
	rows := c.newConverter(4, nil)
	if m, ok := src.(*image.NRGBA); ok && isWhole {
		return func(y int) { rows.add(m.Pix[m.PixOffset(0, y):][:4*c.source.X]) }
	}
	pixels := make([]byte, 4*c.source.X)
	return func(y int) {
		drawOnWhite(pixels, src, y)
		rows.add(pixels)
	}
}

// subsampling returns how many pixels one sample of Cb or Cr stands for, or zero for an unknown ratio.
func subsampling(m *image.YCbCr) image.Point {
	return map[image.YCbCrSubsampleRatio]image.Point{
		image.YCbCrSubsampleRatio444: {1, 1}, image.YCbCrSubsampleRatio440: {1, 2},
		image.YCbCrSubsampleRatio422: {2, 1}, image.YCbCrSubsampleRatio420: {2, 2},
		image.YCbCrSubsampleRatio411: {4, 1}, image.YCbCrSubsampleRatio410: {4, 2},
	}[m.SubsampleRatio]
}
