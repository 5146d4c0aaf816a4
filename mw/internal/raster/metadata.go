package raster

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"github.com/disintegration/imaging"
)

// metadata is what a file says, besides its pixels, about how the image looks.
type metadata struct {
	exif    []byte // in TIFF's format
	profile []byte // an ICC colour profile
	// otherColours is set if the file describes its colours in a way that we cannot copy into a JPEG.
	otherColours bool
}

func metadataOf(file []byte, h Header) (m metadata) {
	switch h.MediaType {
	case "image/jpeg":
		m = jpegMetadata(file)
	case "image/png":
		m = pngMetadata(file)
	case "image/webp":
		m = webpMetadata(file)
	case "image/tiff":
		m = metadata{exif: file, profile: tiffProfile(file)}
	}
	switch space := m.colourSpace(); {
	case space == "":
		m.profile = nil // viewers ignore it too
	case space != "RGB " && space != "GRAY", len(m.profile) > maxProfile:
		m.profile, m.otherColours = nil, true
	case (space == "GRAY") != h.Grey:
		m.profile = nil // viewers ignore a profile that does not suit the pixels
	}
	return m
}

// colourSpace returns the four letters that say what the profile is for, or "" if it is no ICC profile.
func (m metadata) colourSpace() string {
	const headerSize = 128
	if len(m.profile) < headerSize || string(m.profile[36:40]) != "acsp" {
		return ""
	}
	return string(m.profile[16:20])
}

// maxProfile is what fits one segment of a JPEG. The profiles of screens and cameras have a few kilobytes.
const maxProfile = 0xffff - 2 - len(profilePrefix) - 2

// profileSegment returns the JPEG segment that holds the profile, or nil if there is no profile.
func (m metadata) profileSegment() []byte {
	if m.profile == nil {
		return nil
	}
	payload := slices.Concat([]byte(profilePrefix), []byte{1, 1}, m.profile) // part 1 of 1
	return append(binary.BigEndian.AppendUint16([]byte{0xff, markerApp2}, uint16(2+len(payload))), payload...)
}

// turns has the function that makes an image upright, for each EXIF orientation that needs one.
var turns = map[uint32]func(image.Image) *image.NRGBA{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV,
	5: imaging.Transpose, 6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

// turn returns the function that makes the image upright, or nil if it is upright as stored.
func (m metadata) turn() func(image.Image) *image.NRGBA {
	const orientationTag = 0x0112
	// The prefix belongs only in a JPEG, but some programs write it into PNG and WebP too.
	return turns[tiffNumber(bytes.TrimPrefix(m.exif, []byte(exifPrefix)), orientationTag)]
}
