package raster

import (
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
var turns = [9]func(image.Image) *image.NRGBA{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV,
	5: imaging.Transpose, 6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

// turn returns the function that makes the image upright, or nil if it is upright as stored.
func (m metadata) turn() func(image.Image) *image.NRGBA {
	const orientationTag = 0x0112
	entry, order := tiffEntry(m.exif, orientationTag)
	if entry == nil || int(order.Uint16(entry[8:])) >= len(turns) {
		return nil
	}
	return turns[order.Uint16(entry[8:])]
}

func tiffProfile(file []byte) []byte {
	const profileTag = 0x8773
	entry, order := tiffEntry(file, profileTag)
	if entry == nil {
		return nil
	}
	length, offset := int64(order.Uint32(entry[4:])), int64(order.Uint32(entry[8:]))
	return file[min(offset, int64(len(file))):min(offset+length, int64(len(file)))]
}

// tiffEntry finds a tag in the first directory, or returns nil. An entry has the tag and a type
// in two bytes each, and then a count and a value or offset in four bytes each.
func tiffEntry(tiff []byte, tag uint16) (entry []byte, order binary.ByteOrder) {
	const entrySize = 12
	switch {
	case len(tiff) < 8:
		return nil, nil
	case string(tiff[:4]) == "II*\x00":
		order = binary.LittleEndian
	case string(tiff[:4]) == "MM\x00*":
		order = binary.BigEndian
	default:
		return nil, nil
	}
	directory := tiff[min(int64(order.Uint32(tiff[4:])), int64(len(tiff))):]
	if len(directory) < 2 {
		return nil, nil
	}
	entries := directory[2:]
	for i := range min(int(order.Uint16(directory)), len(entries)/entrySize) {
		if entry := entries[i*entrySize:][:entrySize]; order.Uint16(entry) == tag {
			return entry, order
		}
	}
	return nil, nil
}
