// Package baseline reads and writes baseline JPEG (ITU T.81) a strip at a time, and faster than image/jpeg.
//
// The decoder makes an image of a half, a quarter or an eighth of the size, straight from the
// coefficients. It takes what cameras write: grey or YCbCr in one sequential scan. Any other
// kind, and any damage, is an error, and the caller then turns to image/jpeg.
package baseline

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
)

var errUnhandled = errors.New("not a plain and whole baseline JPEG")

// A File is a JPEG whose headers have been read.
type File struct {
	Size image.Point
	// Subsampling is how many samples of Y there are to one of Cb or Cr. It is zero for grey.
	Subsampling image.Point

	components []component
	quantizers [4][]byte      // in zigzag order
	codes      [2][4]*huffman // for DC and AC
	interval   int            // the number of MCUs between restart markers, or zero
	scan       []byte         // the rest of the file, from the compressed data on
}

type component struct {
	id, quantizer byte
	dc, ac        *huffman
	// blocks is how many 8x8 blocks of this component one MCU has, across and down. An MCU (minimum
	// coded unit) is the smallest rectangle that holds whole blocks of every component.
	blocks image.Point
}

const (
	markerBaseline   = 0xc0
	markerExtended   = 0xc1
	markerHuffman    = 0xc4
	markerRestart    = 0xd0 // the first of eight
	markerEnd        = 0xd9
	markerScan       = 0xda
	markerQuantizers = 0xdb
	markerInterval   = 0xdd
	markerApp        = 0xe0 // the first of sixteen
	markerAdobe      = 0xee
	markerComment    = 0xfe
)

// Open reads the headers of a file.
func Open(file []byte) (*File, error) {
	f := new(File)
	rest, ok := bytes.CutPrefix(file, []byte("\xff\xd8"))
	for ok && len(rest) >= 4 && rest[0] == 0xff {
		marker, end := rest[1], 2+int(binary.BigEndian.Uint16(rest[2:]))
		ok = end >= 4 && end <= len(rest) && f.read(marker, rest[4:end])
		if ok && marker == markerScan {
			f.scan = rest[end:]
			return f, nil
		}
		rest = rest[min(end, len(rest)):]
	}
	return nil, errUnhandled
}

// read takes in one segment, and reports whether it is valid and supported. So do the other read methods.
func (f *File) read(marker byte, segment []byte) bool {
	switch marker {
	case markerBaseline, markerExtended:
		return f.components == nil && f.readFrame(segment)
	case markerQuantizers:
		for ; len(segment) > 64 && segment[0] < 4; segment = segment[65:] {
			f.quantizers[segment[0]] = segment[1:65]
		}
		return len(segment) == 0
	case markerHuffman:
		return f.readCodes(segment)
	case markerInterval:
		if len(segment) == 2 {
			f.interval = int(binary.BigEndian.Uint16(segment))
		}
		return len(segment) == 2
	case markerScan:
		return f.readScan(segment)
	case markerAdobe:
		const transform, toYCbCr = 11, 1
		return len(segment) <= transform || segment[transform] == toYCbCr
	}
	return marker&0xf0 == markerApp || marker == markerComment
}

func (f *File) readFrame(segment []byte) bool {
	const fixed, depth = 6, 8
	count := (len(segment) - fixed) / 3
	if count != 1 && count != 3 || segment[0] != depth || int(segment[5]) != count || segment[fixed] == 'R' {
		return false
	}
	f.Size = image.Pt(int(binary.BigEndian.Uint16(segment[3:])), int(binary.BigEndian.Uint16(segment[1:])))
	for i := range count {
		id, sampling, quantizer := segment[fixed+3*i], segment[fixed+3*i+1], segment[fixed+3*i+2]
		c := component{id: id, quantizer: quantizer, blocks: image.Pt(1, 1)}
		switch {
		case quantizer >= 4:
			return false
		case count == 1: // a lone component has one block in an MCU, whatever its sampling factors
		case i == 0 && bytes.IndexByte([]byte{0x11, 0x12, 0x21, 0x22, 0x41, 0x42}, sampling) >= 0:
			c.blocks = image.Pt(int(sampling>>4), int(sampling&0xf))
			f.Subsampling = c.blocks
		case sampling != 0x11:
			return false
		}
		f.components = append(f.components, c)
	}
	return f.Size.X > 0 && f.Size.Y > 0
}

func (f *File) readCodes(segment []byte) bool {
	for len(segment) > longestCode {
		class, slot := segment[0]>>4, segment[0]&0xf
		if class > 1 || slot > 3 {
			return false
		}
		f.codes[class][slot], segment = readHuffman(segment[1:])
		if f.codes[class][slot] == nil {
			return false
		}
	}
	return len(segment) == 0
}

func (f *File) readScan(segment []byte) bool {
	if f.components == nil || len(segment) != 4+2*len(f.components) {
		return false
	}
	for i := range f.components {
		c, id, dc, ac := &f.components[i], segment[1+2*i], segment[2+2*i]>>4, segment[2+2*i]&0xf
		if id != c.id || dc > 3 || ac > 3 {
			return false
		}
		c.dc, c.ac = f.codes[0][dc], f.codes[1][ac]
		if c.dc == nil || c.ac == nil || f.quantizers[c.quantizer] == nil {
			return false
		}
	}
	return true
}
