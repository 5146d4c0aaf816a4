package pngrow

import (
	"encoding/binary"
	"fmt"
)

// A PNG stores each byte as its difference from a prediction. The filter type says what predicts it.
const (
	filterNone    = 0
	filterSub     = 1 // the pixel to the left
	filterUp      = 2 // the pixel above
	filterAverage = 3 // the mean of those two
	filterPaeth   = 4 // the best of left, above and upper left
)

// unfilter adds the predictions to row, in place. A pixel has pixelSize bytes.
func unfilter(filter byte, row, above []byte, pixelSize int) error {
	switch filter {
	case filterNone:
	case filterSub:
		for channel := range pixelSize {
			var left byte
			for i := channel; i < len(row); i += pixelSize {
				left += row[i]
				row[i] = left
			}
		}
	case filterUp:
		unfilterUp(row, above)
	case filterAverage:
		for i := range pixelSize {
			row[i] += above[i] / 2
		}
		for i := pixelSize; i < len(row); i++ {
			row[i] += byte((uint(row[i-pixelSize]) + uint(above[i])) / 2)
		}
	case filterPaeth:
		unfilterPaeth(row, above, pixelSize)
	default:
		return fmt.Errorf("the PNG has the unknown filter type %d", filter)
	}
	return nil
}

const wordSize = 8

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// unfilterUp adds eight bytes at a time. Their top bits are added apart, so that nothing carries between them.
func unfilterUp(row, above []byte) {
	const topBits = 0x8080808080808080
	for ; len(row) >= wordSize && len(above) >= wordSize; row, above = row[wordSize:], above[wordSize:] {
		a, b := word(row), word(above)
		binary.LittleEndian.PutUint64(row, (a&^topBits+b&^topBits)^(a^b)&topBits)
	}
	for i := range row {
		row[i] += above[i]
	}
}

// unfilterPaeth has a shortcut for the flat areas of screenshots. Where the left pixel equals the
// upper left one, the prediction is the pixel above. So while the differences are zero, the row above repeats.
func unfilterPaeth(row, above []byte, pixelSize int) {
	unfilterUp(row[:pixelSize], above)
	for i := pixelSize; i < len(row); i += wordSize {
		end, left := min(i+wordSize, len(row)), i-pixelSize
		if end-i == wordSize && word(row[i:]) == 0 && (word(row[left:])^word(above[left:]))<<(64-8*pixelSize) == 0 {
			copy(row[i:end], above[i:end])
			continue
		}
		current := row[i:end]
		lefts, ups, corners := row[left:][:len(current)], above[i:][:len(current)], above[left:][:len(current)]
		for j := range current {
			current[j] += paeth(int32(lefts[j]), int32(ups[j]), int32(corners[j]))
		}
	}
}

// paeth returns the neighbour that is nearest to left + up - corner. A tie goes to the earlier argument.
// This form of the comparison needs no absolute values, and compiles without branches.
func paeth(left, up, corner int32) byte {
	low, high := min(left, up), max(left, up)
	threshold, nearest := 3*corner-left-up, corner
	if high <= threshold {
		nearest = low
	}
	if threshold <= low {
		nearest = high
	}
	return byte(nearest)
}
