package baseline

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A scanReader reads blocks of coefficients from the compressed data.
type scanReader struct {
	file *File
	mcus int // how many have been read

	// data is the current restart interval, without its stuffed bytes and followed by padding.
	data   []byte
	at     uint // the position in data, in bits
	marker byte // the one that ends the interval
	rest   []byte
	// previousDC has each component's latest DC value. The next is stored as a difference from it.
	previousDC [3]int64
}

// padding is more than one block can read, so the end of the data is checked only once for each block.
const padding = 64*4 + 8

// readMCUs fills blocks, and reports whether the data was valid.
func (r *scanReader) readMCUs(blocks []block) bool {
	clear(blocks)
	for interval := r.file.interval; len(blocks) > 0; r.mcus++ {
		if r.mcus == 0 || interval > 0 && r.mcus%interval == 0 {
			if r.mcus > 0 && r.marker != byte(markerRestart+(r.mcus/interval-1)%8) {
				return false
			}
			r.nextInterval()
		}
		for i := range r.file.components {
			c := &r.file.components[i]
			for range c.blocks.X * c.blocks.Y {
				if !r.readBlock(&blocks[0], c, &r.previousDC[i]) {
					return false
				}
				blocks = blocks[1:]
			}
		}
	}
	return true
}

// nextInterval copies the data up to the next marker. In the data, 0xff is followed by a stuffed zero.
func (r *scanReader) nextInterval() {
	r.data, r.at, r.marker, r.previousDC = slices.Grow(r.data[:0], len(r.rest)+padding), 0, 0, [3]int64{}
	for r.marker == 0 {
		i := bytes.IndexByte(r.rest, 0xff)
		if i < 0 || i+1 == len(r.rest) {
			break
		}
		r.data, r.marker, r.rest = append(r.data, r.rest[:i+1]...), r.rest[i+1], r.rest[i+2:]
	}
	r.data = append(r.data[:max(len(r.data)-1, 0)], make([]byte, padding)...)
}

// peek returns at least 57 bits, from the given bit on.
func peek(data []byte, at uint) uint64 { return binary.BigEndian.Uint64(data[at/8:at/8+8]) << (at % 8) }

// valueAfter returns the value that follows the code at the top of bits. A leading 0 makes it negative.
func valueAfter(c code, bits uint64) int64 {
	mask := int64(1)<<(c.symbol&0xf) - 1
	value := int64(bits>>(-c.total%64)) & mask
	return value - mask&((2*value-mask)>>63)
}

// maxCoefficient is twice what real samples can give. Past it, different decoders overflow differently.
const maxCoefficient = 2048

func (r *scanReader) readBlock(b *block, c *component, previousDC *int64) bool {
	const maxDCSize, maxACSize = 11, 10
	data, steps, ac := r.data, (*[64]byte)(r.file.quantizers[c.quantizer]), c.ac
	bits := peek(data, r.at)
	code := c.dc.decode(bits)
	if code.symbol > maxDCSize {
		return false
	}
	*previousDC += valueAfter(code, bits)
	value := *previousDC * int64(steps[0])
	b[0] = int16(value)
	// seen is the bitwise OR of the coefficients, each shifted so that a valid one is not negative.
	at, seen := r.at+uint(code.total), value+maxCoefficient
	for k := uint(1); k < 64; k++ {
		// The lookup uses the bits left from the previous load, so that the processor can run it beside this load.
		code = ac.decode(bits << (code.total % 64))
		bits = peek(data, at)
		at, k = at+uint(code.total), k+uint(code.symbol>>4)
		if size := code.symbol & 0xf; size-1 >= maxACSize || k >= 64 {
			if code.symbol == endOfBlock {
				break
			}
			if code.symbol != sixteenZeros || k >= 64 {
				return false
			}
		}
		value = valueAfter(code, bits) * int64(steps[k])
		b[places[k]], seen = int16(value), seen|(value+maxCoefficient)
	}
	r.at = at
	return at <= uint(len(data)-padding)*8 && uint64(seen) < 2*maxCoefficient
}
