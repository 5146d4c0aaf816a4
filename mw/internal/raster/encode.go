package raster

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/jpeg"
)

// A picture is an image that the encoder has a fast path for.
type picture interface {
	image.Image
	SubImage(image.Rectangle) image.Image
}

// unitSide is that of the squares in which image/jpeg writes colour.
const unitSide, bandHeight = 16, 4 * 16

// encode returns a JPEG. Bands of it are encoded in parallel, and then become the restart
// intervals of one file. Their height is fixed, so the number of cores changes no byte.
func encode(ctx context.Context, m picture, quality int) ([]byte, error) {
	size := m.Bounds().Size()
	bands := make([]bytes.Buffer, (size.Y+bandHeight-1)/bandHeight)
	err := inParallel(ctx, len(bands), func(i int) error {
		return jpeg.Encode(&bands[i], m.SubImage(image.Rect(0, i*bandHeight, size.X, (i+1)*bandHeight)), &jpeg.Options{Quality: quality})
	})
	if err != nil {
		return nil, err
	}
	return joinBands(bands, size), nil
}

func joinBands(bands []bytes.Buffer, size image.Point) []byte {
	// Every band has headers of the same length, and ends in a marker.
	first := bands[0].Bytes()
	frame, _ := findSegment(bytes.NewReader(first), func(marker byte, _ []byte) bool { return marker == markerBaseline })
	binary.BigEndian.PutUint16(first[frame+1:], uint16(size.Y))
	scan := bytes.LastIndex(first, []byte{0xff, markerStartOfScan})
	data := scan + 2 + int(binary.BigEndian.Uint16(first[scan+2:]))

	file := append(bytes.Clone(first[:scan]), 0xff, markerInterval, 0, 4)
	file = binary.BigEndian.AppendUint16(file, uint16((size.X+unitSide-1)/unitSide*(bandHeight/unitSide)))
	file = append(file, first[scan:]...)
	for i, band := range bands[1:] {
		file[len(file)-1] = markerRestart + byte(i%8)
		file = append(file, band.Bytes()[data:]...)
	}
	return file
}
