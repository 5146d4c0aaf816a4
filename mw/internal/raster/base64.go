package raster

import (
	"bytes"
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/cloudwego/base64x"
)

// Base64 is image data in either alphabet, padded or not, without white space.
type Base64 []byte

// ReadAt decodes a part of the data.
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

// digitValues holds each digit's value plus one.
var digitValues = func() (values [256]byte) {
	for i, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" {
		values[c] = byte(i + 1)
	}
	values['-'], values['_'] = values['+'], values['/']
	return values
}()

// Standard reports whether b is in the standard alphabet, with padding and nothing
// else. It decodes b piece by piece, which vector code makes the quickest way to tell.
func (b Base64) Standard() bool {
	scratch, _ := scratches.Get().(*[piece]byte)
	defer scratches.Put(scratch)
	const group = 4
	whole := max(len(b)-group, 0) // only the last group may be padded
	if len(b)%group != 0 || !standardEnd.Match(b[whole:]) {
		return false
	}
	for digits := range slices.Chunk([]byte(b[:whole]), piece) {
		if n, err := base64x.StdEncoding.Decode(scratch[:], digits); err != nil || n != len(digits)/group*3 {
			return false
		}
	}
	return true
}

const piece = 16 << 10

var (
	scratches   = sync.Pool{New: func() any { return new([piece]byte) }}
	standardEnd = regexp.MustCompile(`^([A-Za-z0-9+/]{2,4}={0,2})?$`)
)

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
