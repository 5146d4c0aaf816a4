package raster

import (
	"fmt"
	"image"
	"image/draw"
	"runtime"
	"sync"
	"sync/atomic"
)

// A plane is rows of samples, of one channel or of four interleaved.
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
		average(plane{out.Y, out.YStride, small.Dx(), small.Dy(), 1}, plane{photo.Y, photo.YStride, canvas.X, canvas.Y, 1}, nil)
		if chroma == small.Max { // the usual subsampling has done the work
			out.Cb, out.Cr, out.CStride = photo.Cb, photo.Cr, photo.CStride
			return out
		}
		average(plane{out.Cb, out.CStride, small.Dx(), small.Dy(), 1}, plane{photo.Cb, photo.CStride, chroma.X, chroma.Y, 1}, nil)
		average(plane{out.Cr, out.CStride, small.Dx(), small.Dy(), 1}, plane{photo.Cr, photo.CStride, chroma.X, chroma.Y, 1}, nil)
		return out
	}
	// Row by row, since a copy of the whole would take more memory than the decoder did.
	out := image.NewNRGBA(small)
	if factor == 1 {
		for y := range canvas.Y {
			onWhite(out.Pix[y*out.Stride:][:out.Stride], src, y)
		}
		return out
	}
	average(plane{out.Pix, out.Stride, small.Dx(), small.Dy(), 4}, plane{width: canvas.X, height: canvas.Y, channels: 4}, func(scratch []byte, y int) []byte {
		onWhite(scratch, src, y)
		return scratch
	})
	return out
}

// onWhite fills row with one of src on white, which a GIF's first frame need not cover.
func onWhite(row []byte, src image.Image, y int) {
	canvas := &image.RGBA{Pix: row, Stride: len(row), Rect: image.Rect(0, y, len(row)/4, y+1)}
	if straight, ok := src.(*image.NRGBA); ok && canvas.Rect.In(straight.Rect) {
		copy(row, straight.Pix[straight.PixOffset(0, y):])
		for pix := row; len(pix) >= 4; pix = pix[4:] {
			if alpha := uint32(pix[3]); alpha != 0xff {
				for i, c := range pix[:3] {
					pix[i] = byte((uint32(c)*alpha + 0xff*(0xff-alpha) + 0x7f) / 0xff)
				}
				pix[3] = 0xff
			}
		}
		return
	}
	clear(row)
	draw.Draw(canvas, canvas.Rect, src, canvas.Rect.Min, draw.Src)
	for pix := row; len(pix) >= 4; pix = pix[4:] {
		if white := 0xff - pix[3]; white != 0 { // the colours are premultiplied
			pix[0], pix[1], pix[2], pix[3] = pix[0]+white, pix[1]+white, pix[2]+white, 0xff
		}
	}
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
// Each processor takes a band of rows. If rowOf is not nil it gives the rows of src.
func average(dst, src plane, rowOf func(scratch []byte, y int) []byte) {
	if rowOf == nil {
		rowOf = func(_ []byte, y int) []byte { return src.pix[y*src.stride:] }
	}
	columns, rows := footprints(src.width, dst.width), footprints(src.height, dst.height)
	height := len(rows)/runtime.GOMAXPROCS(0) + 1
	var bands sync.WaitGroup
	var failure atomic.Pointer[string]
	for top := 0; top < len(rows); top += height {
		bands.Go(func() {
			defer func() {
				if v := recover(); v != nil {
					failure.Store(new(fmt.Sprint(v)))
				}
			}()
			sums, scratch := make([]uint32, src.width*src.channels), make([]byte, src.width*src.channels)
			for y := top; y < min(top+height, len(rows)); y++ {
				clear(sums)
				for i, weight := range rows[y].weights {
					accumulate(sums, rowOf(scratch, rows[y].first+i), weight)
				}
				if src.channels == 1 {
					narrow(dst.pix[y*dst.stride:], sums, columns)
				} else {
					narrowOpaque(dst.pix[y*dst.stride:], sums, columns)
				}
			}
		})
	}
	bands.Wait()
	if v := failure.Load(); v != nil {
		panic(*v) // on the goroutine where Shrink recovers
	}
}

const (
	sumBits = 2 * weightBits
	half    = uint32(1 << (sumBits - 1))
)

func narrow(out []byte, sums []uint32, columns []footprint) {
	for x := range columns {
		sum, under := half, sums[columns[x].first:]
		for i, weight := range columns[x].weights {
			sum += under[i] * weight
		}
		out[x] = byte(sum >> sumBits)
	}
}

func narrowOpaque(out []byte, sums []uint32, columns []footprint) {
	for x := range columns {
		r, g, b, under := half, half, half, sums[4*columns[x].first:]
		for i, weight := range columns[x].weights {
			pixel := under[4*i:][:3]
			r, g, b = r+pixel[0]*weight, g+pixel[1]*weight, b+pixel[2]*weight
		}
		*(*[4]byte)(out[4*x:]) = [4]byte{byte(r >> sumBits), byte(g >> sumBits), byte(b >> sumBits), 0xff}
	}
}

func accumulate(sums []uint32, row []byte, weight uint32) {
	for x, sample := range row[:len(sums)] {
		sums[x] += uint32(sample) * weight
	}
}
