package pngrow

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"image"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/turnwash/turnwash/mw/internal/readahead"
)

// A grid says which pixels a pass holds: those at start, and then at every step.
type grid struct{ start, step image.Point }

var (
	everyPixel = []grid{{step: image.Pt(1, 1)}}
	// adam7 is the seven passes of an interlaced file.
	adam7 = []grid{
		{image.Pt(0, 0), image.Pt(8, 8)}, {image.Pt(4, 0), image.Pt(8, 8)}, {image.Pt(0, 4), image.Pt(4, 8)},
		{image.Pt(2, 0), image.Pt(4, 4)}, {image.Pt(0, 2), image.Pt(2, 4)}, {image.Pt(1, 0), image.Pt(2, 2)},
		{image.Pt(0, 1), image.Pt(1, 2)},
	}
)

// Decode calls add with each row, from the top. add must not keep or change the row.
//
// An interlaced file stores its passes one after another, and a row needs pixels from several.
// So each pass has its own inflater, which skips the passes before it. That doubles the inflating.
func (f *File) Decode(ctx context.Context, add func(row []byte)) error {
	grids := everyPixel
	if f.interlaced {
		grids = adam7
	}
	var passes []*pass
	var offset int64
	for _, g := range grids {
		size := image.Pt((f.Size.X-g.start.X+g.step.X-1)/g.step.X, (f.Size.Y-g.start.Y+g.step.Y-1)/g.step.Y)
		if size.X == 0 || size.Y == 0 {
			continue
		}
		p := f.startPass(ctx, g, size, offset)
		defer p.batches.Stop()
		passes, offset = append(passes, p), offset+int64(size.Y)*int64(p.stride)
	}
	row := make([]byte, f.Size.X*f.Channels)
	for y := range f.Size.Y {
		for _, p := range passes {
			if y%p.step.Y != p.start.Y {
				continue
			}
			pixels, err := p.nextRow()
			if err != nil {
				return err
			}
			p.scatter(row, pixels)
		}
		add(row)
	}
	return nil
}

// A pass reads the rows of one grid. A file that is not interlaced has a single pass.
type pass struct {
	grid
	file     *File
	stride   int // the length of a stored row, which starts with its filter type
	batches  *readahead.Queue[byte]
	batch    []byte // stored rows that have not been read
	above    []byte // the previous row, unfiltered
	expanded []byte
}

// batchSize makes handing a batch to another goroutine cheap, compared with inflating it.
const batchSize = 192 << 10

// startPass starts to inflate the pass that lies at offset in the inflated data.
func (f *File) startPass(ctx context.Context, g grid, size image.Point, offset int64) *pass {
	stride := 1 + (size.X*f.samples*f.depth+7)/8
	rows := min(batchSize/stride+1, size.Y)
	var inflater io.Reader
	inflate := func(i int, batch []byte) (err error) {
		if i == 0 {
			inflater, err = f.inflateFrom(ctx, offset)
		}
		if err = errors.Join(err, ctx.Err()); err == nil {
			_, err = io.ReadFull(inflater, batch[:min(rows, size.Y-i*rows)*stride])
		}
		return err
	}
	return &pass{
		grid: g, file: f, stride: stride, batches: readahead.Start((size.Y+rows-1)/rows, rows*stride, inflate),
		above: make([]byte, stride-1), expanded: make([]byte, size.X*f.Channels),
	}
}

// inflateFrom does not use a zlib reader, whose checksum would cost as much as inflating a
// screenshot does. The chunks' own checksums cover the same data.
func (f *File) inflateFrom(ctx context.Context, offset int64) (io.Reader, error) {
	chunks := make([]io.Reader, len(f.compressed))
	for i, data := range f.compressed {
		chunks[i] = bytes.NewReader(data)
	}
	compressed := bufio.NewReader(io.MultiReader(chunks...))
	const zlibHeader = 2
	_, err := compressed.Discard(zlibHeader)
	inflater := flate.NewReader(compressed)
	for ; offset > 0 && err == nil; offset -= batchSize {
		_, err = io.CopyN(io.Discard, inflater, min(offset, batchSize))
		err = errors.Join(err, ctx.Err())
	}
	return inflater, err
}

// nextRow returns the pass's next row, with Channels bytes for each pixel.
func (p *pass) nextRow() (pixels []byte, err error) {
	if len(p.batch) == 0 {
		if p.batch, err = p.batches.Next(); err != nil {
			return nil, err
		}
	}
	filter, stored := p.batch[0], p.batch[1:p.stride]
	p.batch = p.batch[p.stride:]
	err = unfilter(filter, stored, p.above, (p.file.samples*p.file.depth+7)/8)
	copy(p.above, stored)
	return p.file.expand(p.expanded, stored), err
}

// scatter puts a row of the pass in its places in a row of the image.
func (p *pass) scatter(row, pixels []byte) {
	if p.step.X == 1 {
		copy(row, pixels)
		return
	}
	size := p.file.Channels
	for at := p.start.X * size; len(pixels) > 0; at, pixels = at+p.step.X*size, pixels[size:] {
		copy(row[at:], pixels[:size])
	}
}
