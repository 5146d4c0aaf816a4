package baseline

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"slices"
)

// Rows takes the rows of a plane, from the top. It must not keep them.
type Rows func(row []byte)

// PlaneSize returns the size of Y (0), Cb (1) or Cr (2) when made smaller by a factor.
func (f *File) PlaneSize(plane, factor int) image.Point {
	by := image.Pt(factor, factor)
	if plane > 0 {
		by = f.Subsampling.Mul(factor)
	}
	return image.Pt((f.Size.X+by.X-1)/by.X, (f.Size.Y+by.Y-1)/by.Y)
}

// Decode hands out the planes, smaller by a factor of 2, 4 or 8. Grey has only the first.
func (f *File) Decode(ctx context.Context, factor int, planes [3]Rows) error {
	side, unit := 8/factor, f.components[0].blocks.Mul(8)
	across, down := (f.Size.X+unit.X-1)/unit.X, (f.Size.Y+unit.Y-1)/unit.Y
	strips := make([]strip, len(f.components))
	for i, c := range f.components {
		stride := across * c.blocks.X * side
		strips[i] = strip{
			component: c, steps: (*[64]byte)(f.quantizers[c.quantizer]), side: side,
			pix: make([]byte, stride*c.blocks.Y*side), stride: stride, left: f.PlaneSize(i, factor),
		}
	}
	r := reader{rest: f.scan}
	for n := range across * down {
		if n == 0 || f.interval > 0 && n%f.interval == 0 {
			if n > 0 && r.marker != byte(markerRestart+(n/f.interval-1)%8) {
				return errUnhandled
			}
			r.nextInterval()
		}
		for i := range strips {
			if !strips[i].readUnit(&r, &r.predicted[i], n%across) {
				return errUnhandled
			}
		}
		if n%across < across-1 {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range strips {
			strips[i].flush(planes[i])
		}
	}
	if r.marker != markerEnd {
		return errUnhandled
	}
	return nil
}

// A strip is one plane's share of a row of units.
type strip struct {
	component
	steps        *[64]byte
	pix          []byte
	side, stride int
	left         image.Point // of the plane
}

func (s *strip) readUnit(r *reader, predicted *int64, column int) bool {
	for y := range s.blocks.Y {
		for x := range s.blocks.X {
			var b block
			if !r.readBlock(&b, s, predicted) {
				return false
			}
			b.transform(s.pix[(y*s.stride+column*s.blocks.X+x)*s.side:], s.stride, s.side)
		}
	}
	return true
}

func (s *strip) flush(to Rows) {
	for row := range slices.Chunk(s.pix, s.stride) {
		if s.left.Y > 0 {
			to(row[:s.left.X])
			s.left.Y--
		}
	}
}

// A reader has the bits of one restart interval.
type reader struct {
	// data is without stuffed bytes, and ends in more padding than a block can read.
	data      []byte
	at        uint // in bits
	predicted [3]int64
	marker    byte // that ends the interval
	rest      []byte
}

const padding = 64*4 + 8

func (r *reader) nextInterval() {
	*r = reader{data: slices.Grow(r.data[:0], len(r.rest)+padding), rest: r.rest}
	for r.marker == 0 {
		i := bytes.IndexByte(r.rest, 0xff)
		if i < 0 || i+1 == len(r.rest) {
			break
		}
		r.data, r.marker, r.rest = append(r.data, r.rest[:i+1]...), r.rest[i+1], r.rest[i+2:]
	}
	r.data = append(r.data[:max(len(r.data)-1, 0)], make([]byte, padding)...)
}

func (r *reader) peek(at uint) uint64 { return binary.BigEndian.Uint64(r.data[at/8:]) << (at % 8) }

// signed reads a value of so many bits from the top, where a leading 0 means that it is negative.
func signed(bits uint64, size uint8) int64 {
	return int64(bits>>1>>((63-size)%64)) + int64(^bits)>>63&(1-1<<(size%64))
}

// largest is twice what any samples give for a coefficient. Past it decoders overflow, each in its own way.
const largest = 2048

func (r *reader) readBlock(b *block, s *strip, predicted *int64) bool {
	const mostDCBits, mostACBits, endOfBlock, sixteenZeros = 11, 10, 0x00, 0xf0
	bits := r.peek(r.at)
	c := s.dc.decode(bits)
	if c.symbol > mostDCBits {
		return false
	}
	*predicted += signed(bits<<c.length, c.symbol)
	b[0] = *predicted * int64(s.steps[0])
	at, all := r.at+uint(c.length+c.symbol), b[0]+largest
	for k := uint(1); k < 64; k++ {
		bits = r.peek(at)
		c = s.ac.decode(bits)
		size := c.symbol & 0xf
		at, k = at+uint(c.length+size), k+uint(c.symbol>>4)
		if c.symbol == endOfBlock {
			break
		}
		if k >= 64 || size > mostACBits || size == 0 && c.symbol != sixteenZeros {
			return false
		}
		value := signed(bits<<(c.length%64), size) * int64(s.steps[k])
		b[places[k]], all = value, all|(value+largest)
	}
	r.at = at
	return at <= uint(len(r.data)-padding)*8 && uint64(all) < 2*largest
}
