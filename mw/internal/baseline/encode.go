package baseline

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"math/bits"
	"slices"
)

// An Encoder writes an image as a JPEG. It can start while the lower rows are still being drawn.
type Encoder struct {
	headers []byte
	planes  []planeEncoder
	size    image.Point
	mcuSide int
	done    int // the rows that have been encoded
	out     bitWriter
}

type planeEncoder struct {
	pix         []byte
	stride      int
	size        image.Point
	blocks      int // across and down one MCU
	reciprocals [64]int64
	dc, ac      [256]codeword
	previousDC  int64
}

// NewEncoder returns an encoder for m, which must have 4:2:0 subsampling and start at the origin.
// If grey is set, only its Y plane is written. The quality is that of image/jpeg.
func NewEncoder(m *image.YCbCr, grey bool, quality int) *Encoder {
	size := m.Rect.Size()
	headers, f := standardHeaders(grey, quality)
	frame := bytes.Index(headers, []byte{0xff, markerBaseline, 0})
	binary.BigEndian.PutUint32(headers[frame+5:], uint32(size.Y)<<16|uint32(size.X))
	e := &Encoder{headers: headers, size: size, mcuSide: 8 * f.components[0].blocks.X}
	for i, c := range f.components {
		p := planeEncoder{
			pix: m.Y, stride: m.YStride, size: size, blocks: c.blocks.X,
			reciprocals: reciprocalsOf(f.quantizers[c.quantizer]), dc: c.dc.codewords(), ac: c.ac.codewords(),
		}
		if i > 0 {
			p.pix, p.stride, p.size = [][]byte{m.Cb, m.Cr}[i-1], m.CStride, size.Add(image.Pt(1, 1)).Div(2)
		}
		e.planes = append(e.planes, p)
	}
	e.out.data = make([]byte, 0, size.X*size.Y/4) // enough for most images
	return e
}

// standardHeaders returns the segments that image/jpeg writes before the compressed data of a
// one-pixel image. They hold the standard's quantizers, scaled for the quality, and its Huffman tables.
func standardHeaders(grey bool, quality int) ([]byte, *File) {
	var pixel image.Image = image.NewRGBA(image.Rect(0, 0, 1, 1))
	if grey {
		pixel = image.NewGray(pixel.Bounds())
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, pixel, &jpeg.Options{Quality: quality}) // a buffer cannot fail
	f, _ := Open(file.Bytes())
	return file.Bytes()[:file.Len()-len(f.scan)], f
}

// StandardHuffmanSegment returns the segment that defines the standard's Huffman tables.
// Webcams and Motion JPEG use those tables without storing them.
func StandardHuffmanSegment() []byte {
	headers, _ := standardHeaders(false, jpeg.DefaultQuality)
	marker := []byte{0xff, markerHuffman}
	_, segment, _ := bytes.Cut(headers, marker)
	return append(marker, segment[:binary.BigEndian.Uint16(segment)]...)
}

// Advance encodes as much as it can, given that the top rows of the image are final.
func (e *Encoder) Advance(rows int) {
	for ; e.done < e.size.Y && min(e.done+e.mcuSide, e.size.Y) <= rows; e.done += e.mcuSide {
		for column := range (e.size.X + e.mcuSide - 1) / e.mcuSide {
			for i := range e.planes {
				p := &e.planes[i]
				for y := range p.blocks {
					for x := range p.blocks {
						p.writeBlock(&e.out, 8*(column*p.blocks+x), 8*(e.done/e.mcuSide*p.blocks+y))
					}
				}
			}
		}
	}
}

// Finish encodes the remaining rows and returns the file. The given segments come first in it.
func (e *Encoder) Finish(segments []byte) []byte {
	e.Advance(e.size.Y)
	stuffed := bytes.ReplaceAll(e.out.finish(), []byte{0xff}, []byte{0xff, 0})
	return slices.Concat(e.headers[:2], segments, e.headers[2:], stuffed, []byte{0xff, markerEnd})
}

// load reads the block whose top left sample is at x, y. Past the plane's edges, its last samples repeat.
func (p *planeEncoder) load(samples *[8]uint64, x, y int) {
	for i := range samples {
		row := p.pix[min(y+i, p.size.Y-1)*p.stride:][:p.size.X]
		if x+8 <= len(row) {
			samples[i] = binary.LittleEndian.Uint64(row[x:])
			continue
		}
		for j := 7; j >= 0; j-- {
			samples[i] = samples[i]<<8 | uint64(row[min(x+j, len(row)-1)])
		}
	}
}

// quantize sets the coefficients, in zigzag order. In the result, bit k is set if AC coefficient k is not zero.
func (p *planeEncoder) quantize(coefficients *[64]int64, samples *[8]uint64) (nonzero uint64) {
	const half = 1 << (reciprocalBits - 1)
	// Much of a screenshot is flat, and a flat block has only a DC coefficient.
	level := samples[0] & 0xff
	if flat := level * 0x0101010101010101; *samples == [8]uint64{flat, flat, flat, flat, flat, flat, flat, flat} {
		coefficients[0] = ((int64(level)-128)*64<<sampleBits*p.reciprocals[0] + half) >> reciprocalBits
		return 0
	}
	var frequencies [64]int64
	forwardDCT(&frequencies, samples)
	for k := 63; k >= 0; k-- {
		value := (frequencies[zigzag[k]%64]*p.reciprocals[k] + half) >> reciprocalBits
		coefficients[k], nonzero = value, 2*nonzero+uint64(value|-value)>>63
	}
	return nonzero &^ 1
}

func (p *planeEncoder) writeBlock(out *bitWriter, x, y int) {
	var samples [8]uint64
	var coefficients [64]int64
	p.load(&samples, x, y)
	nonzero := p.quantize(&coefficients, &samples)
	out.writeValue(&p.dc, 0, coefficients[0]-p.previousDC)
	p.previousDC = coefficients[0]
	last := 0
	for ; nonzero != 0; nonzero &= nonzero - 1 {
		k := bits.TrailingZeros64(nonzero)
		zeros := k - last - 1
		for ; zeros >= 16; zeros -= 16 {
			out.writeValue(&p.ac, sixteenZeros, 0)
		}
		out.writeValue(&p.ac, byte(zeros<<4), coefficients[k%64])
		last = k
	}
	if last < 63 {
		out.writeValue(&p.ac, endOfBlock, 0)
	}
}

// A bitWriter collects compressed data, without stuffed bytes.
type bitWriter struct {
	data    []byte
	pending uint64 // the low count bits are not in data yet
	count   uint
}

// writeValue adds the value's size to the symbol, and writes the symbol's codeword and then the value.
func (w *bitWriter) writeValue(words *[256]codeword, symbol byte, value int64) {
	sign := value >> 63
	size := uint(bits.Len64(uint64((value^sign)-sign))) % 16
	word := words[symbol|byte(size)]
	length := uint(word.length) + size
	w.pending = w.pending<<(length%64) | uint64(word.bits)<<size | uint64(value+sign)&(1<<size-1)
	if w.count += length; w.count >= 32 {
		w.count -= 32
		w.data = binary.BigEndian.AppendUint32(w.data, uint32(w.pending>>(w.count%64)))
	}
}

// finish fills the last byte with ones, and returns the data.
func (w *bitWriter) finish() []byte {
	last := binary.BigEndian.AppendUint32(nil, uint32(w.pending<<(32-w.count)|(1<<(32-w.count)-1)))
	return append(w.data, last[:(w.count+7)/8]...)
}
