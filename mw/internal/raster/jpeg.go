package raster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image/jpeg"
	"io"
)

const (
	markerBaseline    = 0xc0
	markerProgressive = 0xc2
	markerRestart     = 0xd0
	markerInterval    = 0xdd
	markerApp1        = 0xe1
	markerStartOfScan = 0xda
)

// findSegment hops from one segment of a JPEG to the next, and returns where the
// payload of the first that is wanted lies, or 0, 0.
func findSegment(r io.ReaderAt, wanted func(marker byte, start []byte) bool) (offset, length int64) {
	var head [10]byte
	for offset = 2; ; {
		if n, _ := r.ReadAt(head[:], offset); n < len(head) || head[0] == 0xff && head[1] == markerStartOfScan {
			return 0, 0
		}
		if head[0] != 0xff || head[1] == 0xff || head[1] == 0 { // padding, which decoders pass over
			offset++
			continue
		}
		length = int64(binary.BigEndian.Uint16(head[2:]))
		if wanted(head[1], head[4:]) {
			return offset + 4, max(length-2, 0)
		}
		offset += 2 + length
	}
}

func jpegHeader(data Base64) (h Header) {
	offset, _ := findSegment(data, func(marker byte, start []byte) bool {
		// The markers from C0 to CF start a frame, but for three that hold tables.
		if marker&0xf0 != 0xc0 || marker == 0xc4 || marker == 0xc8 || marker == 0xcc {
			return false
		}
		h = sized("image/jpeg", int(binary.BigEndian.Uint16(start[3:])), int(binary.BigEndian.Uint16(start[1:])), 0)
		h.Progressive = marker == markerProgressive
		return true
	})
	// Each component has a byte for its id, one for its sampling and one for its table.
	var frame [6 + 4*3]byte
	_, _ = data.ReadAt(frame[:], offset)
	components, samples, most := min(int(frame[5]), 4), 0, 1
	for i := range components {
		factors := int(frame[7+3*i]>>4) * int(frame[7+3*i]&0xf)
		samples, most = samples+factors, max(most, factors)
	}
	if h.Progressive {
		samples *= 5 // a coefficient of four bytes for each
	}
	h.Depth = max((samples+most-1)/most, 1)
	if components == 4 || components == 3 && frame[6] == 'R' {
		h.Depth += 4 // the planes are copied into one image
	}
	return h
}

// IsUnusualJPEG reports whether a file that could not be decoded may be sound all the same.
// image/jpeg lacks some features, and miscounts the restart markers of a progressive file.
func IsUnusualJPEG(data Base64, h Header) bool {
	file, err := data.Decode()
	if err != nil || h.MediaType != MediaType || !bytes.HasSuffix(bytes.TrimRight(file, "\x00"), []byte("\xff\xd9")) {
		return false
	}
	_, err = jpeg.DecodeConfig(bytes.NewReader(file))
	return errors.As(err, new(jpeg.UnsupportedError)) || h.Progressive && bytes.Contains(file, []byte{0xff, markerInterval, 0, 4})
}

// orientationOf returns the EXIF orientation of a JPEG or TIFF file, from 1 to 8.
func orientationOf(file []byte) int {
	const exifMagic = "Exif\x00\x00"
	if bytes.HasPrefix(file, []byte("\xff\xd8")) {
		offset, length := findSegment(bytes.NewReader(file), func(marker byte, start []byte) bool {
			return marker == markerApp1 && string(start) == exifMagic
		})
		file = bytes.TrimPrefix(file[offset:min(offset+length, int64(len(file)))], []byte(exifMagic))
	}
	return tiffOrientation(file)
}

func tiffOrientation(tiff []byte) int {
	const upright, orientationTag, entrySize = 1, 0x0112, 12
	var order binary.ByteOrder
	switch {
	case len(tiff) < 8:
		return upright
	case string(tiff[:4]) == "II*\x00":
		order = binary.LittleEndian
	case string(tiff[:4]) == "MM\x00*":
		order = binary.BigEndian
	default:
		return upright
	}
	directory := tiff[min(int64(order.Uint32(tiff[4:])), int64(len(tiff))):]
	if len(directory) < 2 {
		return upright
	}
	entries := directory[2:]
	for left := order.Uint16(directory); left > 0 && len(entries) >= entrySize; left, entries = left-1, entries[entrySize:] {
		if value := int(order.Uint16(entries[8:])); order.Uint16(entries) == orientationTag && value >= 1 && value <= 8 {
			return value
		}
	}
	return upright
}
