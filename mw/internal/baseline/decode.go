package baseline

import (
	"context"
	"image"
	"slices"

	"github.com/turnwash/turnwash/mw/internal/readahead"
)

// Decode calls add with each row of Y (plane 0), Cb (1) and Cr (2), made smaller by a factor of
// 2, 4 or 8. A grey image has only the first plane. add must not keep the row.
//
// Another goroutine reads the Huffman codes of the next strips meanwhile. A strip is a row of MCUs.
func (f *File) Decode(ctx context.Context, factor int, add func(plane int, row []byte)) error {
	mcu := f.components[0].blocks.Mul(8)
	across, down := (f.Size.X+mcu.X-1)/mcu.X, (f.Size.Y+mcu.Y-1)/mcu.Y
	planes, blocks := make([]planeStrip, len(f.components)), 0
	for i, c := range f.components {
		side := 8 / factor
		stride := across * c.blocks.X * side
		planes[i] = planeStrip{
			blocks: c.blocks, side: side, stride: stride,
			pix: make([]byte, stride*c.blocks.Y*side), remaining: f.planeSize(i, factor),
		}
		blocks += across * c.blocks.X * c.blocks.Y
	}
	scan := scanReader{file: f, rest: f.scan}
	strips := readahead.Start(down, blocks, func(i int, strip []block) error {
		if !scan.readMCUs(strip) || i == down-1 && scan.marker != markerEnd {
			return errUnhandled
		}
		return ctx.Err()
	})
	defer strips.Stop()
	for range down {
		strip, err := strips.Next()
		if err != nil {
			return err
		}
		for column := range across {
			for i := range planes {
				strip = planes[i].drawMCU(strip, column)
			}
		}
		for i := range planes {
			planes[i].flush(i, add)
		}
	}
	return nil
}

func (f *File) planeSize(plane, factor int) image.Point {
	by := image.Pt(factor, factor)
	if plane > 0 {
		by = f.Subsampling.Mul(factor)
	}
	return image.Pt((f.Size.X+by.X-1)/by.X, (f.Size.Y+by.Y-1)/by.Y)
}

// A planeStrip holds one plane's samples for a strip.
type planeStrip struct {
	blocks       image.Point // in one MCU
	side, stride int         // the samples across a block, and across pix
	pix          []byte
	remaining    image.Point // the size of the part of the plane that has not been flushed
}

// drawMCU turns the plane's blocks of one MCU into samples, and returns the blocks after them.
func (p *planeStrip) drawMCU(blocks []block, column int) []block {
	for y := range p.blocks.Y {
		for x := range p.blocks.X {
			blocks[0].inverseDCT(p.pix[(y*p.stride+column*p.blocks.X+x)*p.side:], p.stride, p.side)
			blocks = blocks[1:]
		}
	}
	return blocks
}

// flush hands out the rows, without the padding past the image's edges.
func (p *planeStrip) flush(plane int, add func(plane int, row []byte)) {
	for row := range slices.Chunk(p.pix, p.stride) {
		if p.remaining.Y > 0 {
			add(plane, row[:p.remaining.X])
			p.remaining.Y--
		}
	}
}
