package raster

import (
	"image"
	"image/draw"
)

// A plane is rows of samples, with so many channels interleaved.
type plane struct {
	pix                             []byte
	stride, width, height, channels int
}

// reduce makes src opaque, on white, and smaller by a whole factor.
// Averaging whole areas costs a fraction of what a good filter does on
// the full image, and JPEG's planes need not be converted first.
func reduce(src image.Image, canvas image.Point, factor int) image.Image {
	small := image.Rect(0, 0, (canvas.X+factor-1)/factor, (canvas.Y+factor-1)/factor)
	if photo, ok := src.(*image.YCbCr); ok && photo.Rect == (image.Rectangle{Max: canvas}) {
		if factor == 1 {
			return photo
		}
		out := image.NewYCbCr(small, image.YCbCrSubsampleRatio444)
		last := canvas.Sub(image.Pt(1, 1))
		chroma := image.Pt(photo.COffset(last.X, 0)+1, photo.COffset(0, last.Y)/photo.CStride+1)
		average(plane{out.Y, out.YStride, small.Dx(), small.Dy(), 1}, plane{photo.Y, photo.YStride, canvas.X, canvas.Y, 1})
		average(plane{out.Cb, out.CStride, small.Dx(), small.Dy(), 1}, plane{photo.Cb, photo.CStride, chroma.X, chroma.Y, 1})
		average(plane{out.Cr, out.CStride, small.Dx(), small.Dy(), 1}, plane{photo.Cr, photo.CStride, chroma.X, chroma.Y, 1})
		return out
	}
	flat := onWhite(src, canvas)
	if factor == 1 {
		return flat
	}
	out := image.NewNRGBA(small)
	average(plane{out.Pix, out.Stride, small.Dx(), small.Dy(), 4}, plane{flat.Pix, flat.Stride, canvas.X, canvas.Y, 4})
	return out
}

// onWhite draws src on a white canvas, which a GIF's first frame need not fill.
func onWhite(src image.Image, canvas image.Point) *image.NRGBA {
	bounds := image.Rectangle{Max: canvas}
	switch src := src.(type) {
	case *image.NRGBA:
		if src.Rect == bounds && src.Opaque() {
			return src
		}
	case *image.RGBA:
		if src.Rect == bounds && src.Opaque() {
			return (*image.NRGBA)(src) // without transparency the two are the same
		}
	}
	flat := image.NewRGBA(bounds)
	draw.Draw(flat, bounds, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, src.Bounds(), src, src.Bounds().Min, draw.Over)
	return (*image.NRGBA)(flat)
}

// weightBits is the precision of one pass. Two passes and a sample fill 32 bits.
const weightBits = 12

// A footprint is the source samples under one sample of the result, with weights
// that add up to 1<<weightBits.
type footprint struct {
	first   int
	weights []uint32
}

func footprints(from, to int) []footprint {
	prints, weights := make([]footprint, to), make([]uint32, 0, from+2*to)
	for i := range prints {
		// Measured so that a source sample is to long, and one of the result from.
		start, end := int64(i)*int64(from), int64(i+1)*int64(from)
		first, taken, covered := int(start/int64(to)), len(weights), int64(0)
		for edge := int64(first) * int64(to); edge < end; edge += int64(to) {
			reached := (min(edge+int64(to), end) - start) << weightBits / int64(from)
			weights, covered = append(weights, uint32(reached-covered)), reached
		}
		prints[i] = footprint{first, weights[taken:]}
	}
	return prints
}

// average makes each sample of dst the mean of the area of src that it covers.
func average(dst, src plane) {
	columns, sums := footprints(src.width, dst.width), make([]uint32, src.width*src.channels)
	for y, rows := range footprints(src.height, dst.height) {
		clear(sums)
		for i, weight := range rows.weights {
			accumulate(sums, src.pix[(rows.first+i)*src.stride:], weight)
		}
		out := dst.pix[y*dst.stride:]
		for channel := range src.channels {
			for x, column := range columns {
				sum, at := uint32(1<<(2*weightBits-1)), column.first*src.channels+channel
				for _, weight := range column.weights {
					sum, at = sum+sums[at]*weight, at+src.channels
				}
				out[x*src.channels+channel] = byte(sum >> (2 * weightBits))
			}
		}
	}
}

func accumulate(sums []uint32, row []byte, weight uint32) {
	for x, sample := range row[:len(sums)] {
		sums[x] += uint32(sample) * weight
	}
}
