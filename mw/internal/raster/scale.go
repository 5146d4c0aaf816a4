package raster

import (
	"context"
	"image"
	"runtime"

	"github.com/turnwash/turnwash/mw/internal/baseline"
	"github.com/turnwash/turnwash/mw/internal/resample"
)

// A canvas is a picture that is being scaled, in the planes that the encoder writes.
type canvas struct {
	*image.YCbCr
	source image.Point // the size of the whole
}

// newCanvas returns a grey canvas whose longer side is at most side.
func newCanvas(source image.Point, side int) canvas {
	longer := max(source.X, source.Y)
	side = min(side, longer)
	scaled := func(length int) int { return max(int((int64(length)*int64(side)+int64(longer/2))/int64(longer)), 1) }
	c := canvas{image.NewYCbCr(image.Rect(0, 0, scaled(source.X), scaled(source.Y)), image.YCbCrSubsampleRatio420), source}
	for i := range c.Cb {
		c.Cb[i], c.Cr[i] = 0x80, 0x80
	}
	return c
}

// scaler fills Y (0), Cb (1) or Cr (2) from a plane in which a sample covers so many of the source's pixels.
func (c canvas) scaler(plane int, covers image.Point) *resample.Scaler {
	size := c.Rect.Size()
	dst, coarseness := resample.Plane{Pix: c.Y, Stride: c.YStride, Width: size.X, Height: size.Y}, 1
	if plane > 0 {
		dst, coarseness = resample.Plane{Pix: [][]byte{1: c.Cb, 2: c.Cr}[plane], Stride: c.CStride, Width: (size.X + 1) / 2, Height: (size.Y + 1) / 2}, 2
	}
	axis := func(from, to, covers int) resample.Axis {
		return resample.Axis{Length: (from + covers - 1) / covers, From: from * coarseness, To: to * covers}
	}
	return resample.New(dst, axis(c.source.X, size.X, covers.X), axis(c.source.Y, size.Y, covers.Y))
}

// drawBaseline draws a JPEG without ever decoding all its pixels. It reports false if it
// cannot, or if the canvas is more than half the size.
func (c canvas) drawBaseline(ctx context.Context, file []byte) bool {
	factor := 8
	for factor > 1 && (c.source.X < factor*c.Rect.Dx() && c.source.Y < factor*c.Rect.Dy() || min(c.source.X, c.source.Y) < 8*factor) {
		factor /= 2
	}
	f, err := baseline.Open(file)
	if factor == 1 || err != nil || f.Size != c.source {
		return false
	}
	planes := [3]baseline.Rows{c.scaler(0, image.Pt(factor, factor)).Add}
	if covers := f.Subsampling.Mul(factor); covers.X > 0 {
		planes[1], planes[2] = c.scaler(1, covers).Add, c.scaler(2, covers).Add
	}
	return f.Decode(ctx, factor, planes) == nil
}

// draw draws src on white, in a band for each core.
func (c canvas) draw(ctx context.Context, src image.Image) error {
	const leastHeight = 64 // bands overlap by a few rows
	bands := min(runtime.GOMAXPROCS(0), c.Rect.Dy()/leastHeight+1)
	return inParallel(ctx, bands, func(band int) error {
		rows, covers := rowsOf(src, c.source)
		lumas, blues, reds := c.scaler(0, image.Pt(1, 1)), c.scaler(1, covers), c.scaler(2, covers)
		top, bottom := lumas.Band(band, bands)
		first, end := blues.Band(band, bands)
		reds.Band(band, bands)
		for y := min(top, first*covers.Y); y < max(bottom, (end-1)*covers.Y+1) && ctx.Err() == nil; y++ {
			luma, blue, red := rows(y)
			if y >= top && y < bottom {
				lumas.Add(luma)
			}
			if row := y / covers.Y; y%covers.Y == 0 && row >= first && row < end {
				blues.Add(blue)
				reds.Add(red)
			}
		}
		return ctx.Err()
	})
}
