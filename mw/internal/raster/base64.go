package raster

import (
	"bytes"
	"encoding/base64"
	"io"
	"slices"
	"sync"

	"github.com/cloudwego/base64x"
)

// Base64 is image data in either alphabet, padded or not, without white space.
type Base64 []byte

// ReadAt decodes the part of the file that starts at offset.
func (b Base64) ReadAt(p []byte, offset int64) (n int, err error) {
	for skip, i := int(offset%3), offset/3*4; n < len(p); skip, i = 0, i+4 {
		if offset < 0 || i >= int64(len(b)) {
			return n, io.EOF
		}
		var bits uint32
		digits := 0
		for _, c := range b[i:min(i+4, int64(len(b)))] {
			if digitValues[c] == 0 {
				break
			}
			bits, digits = bits|uint32(digitValues[c]-1)<<(18-6*digits), digits+1
		}
		group := [3]byte{byte(bits >> 16), byte(bits >> 8), byte(bits)}
		n += copy(p[n:], group[skip:max(skip, digits-1)])
		if digits < 4 && n < len(p) {
			return n, io.EOF
		}
	}
	return n, nil
}

// digitValues holds each base64 digit's value plus one, and zero for any other byte.
var digitValues = func() (values [256]byte) {
	for i, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" {
		values[c] = byte(i + 1)
	}
	values['-'], values['_'] = values['+'], values['/']
	return values
}()

// Standard reports whether b is in the standard alphabet, with padding and nothing
// else. The quickest way to tell is to decode it, since the decoder uses vector code.
func (b Base64) Standard() bool {
	scratch, _ := scratches.Get().(*[piece]byte)
	defer scratches.Put(scratch)
	const group = 4
	whole := max(len(b)-group, 0) // only the last group may be padded
	if len(b)%group != 0 || !isStandardEnd(b[whole:]) {
		return false
	}
	for digits := range slices.Chunk([]byte(b[:whole]), piece) {
		if n, err := base64x.StdEncoding.Decode(scratch[:], digits); err != nil || n != len(digits)/group*3 {
			return false
		}
	}
	return true
}

// piece is how much base64 is decoded at a time, where the result is not kept.
const piece = 16 << 10

// scratches keeps the allocations of a request from growing with its images.
var scratches = sync.Pool{New: func() any { return new([piece]byte) }}

// isStandardEnd reports whether the last group of the data is valid. Empty data has an empty one.
func isStandardEnd(group []byte) bool {
	var decoded [3]byte
	n, err := base64.StdEncoding.Decode(decoded[:], group)
	return err == nil && (n > 0 || len(group) == 0) // the decoder skips line breaks
}

// Loose reports whether b is in either alphabet, padded or not, and nothing else.
func (b Base64) Loose() bool {
	digits := bytes.TrimRight(b, "=")
	return len(digits)%4 != 1 && !slices.ContainsFunc(digits, func(c byte) bool { return digitValues[c] == 0 })
}

// Standardize returns a copy of data without white space, in the standard
// alphabet, with padding.
func Standardize(data []byte) Base64 {
	out := make([]byte, 0, len(data)+3)
	for _, c := range data {
		switch {
		case c == '-':
			out = append(out, '+')
		case c == '_':
			out = append(out, '/')
		case c > ' ':
			out = append(out, c)
		}
	}
	out = bytes.TrimRight(out, "=")
	return append(out, "==="[:-len(out)&3]...)
}

// Decode returns the whole file.
func (b Base64) Decode() ([]byte, error) {
	if !b.Standard() {
		b = Standardize(b)
	}
	file := make([]byte, base64.StdEncoding.DecodedLen(len(b)))
	n, err := base64x.StdEncoding.Decode(file, b)
	if err != nil {
		return nil, err
	}
	return file[:n], nil
}
