package raster

import (
	"encoding/binary"
	"image"
)

// correctFax undoes a fault of x/image/tiff, which inverts a fax whose zero bits mean black.
func correctFax(file []byte, m *image.Gray) {
	const compressionTag, group3, group4, photometricTag, blackIsZero = 0x0103, 3, 4, 0x0106, 1
	compression := tiffNumber(file, compressionTag)
	if (compression == group3 || compression == group4) && tiffNumber(file, photometricTag) == blackIsZero {
		for i := range m.Pix {
			m.Pix[i] ^= 0xff
		}
	}
}

// tiffNumber returns the value of a tag that holds one number, or 0 if there is no such tag.
func tiffNumber(tiff []byte, tag uint16) uint32 {
	const typeLong = 4
	switch entry, order := tiffEntry(tiff, tag); {
	case entry == nil:
		return 0
	case order.Uint16(entry[2:]) == typeLong:
		return order.Uint32(entry[8:])
	default:
		return uint32(order.Uint16(entry[8:]))
	}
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

var byteOrders = map[string]binary.ByteOrder{"II*\x00": binary.LittleEndian, "MM\x00*": binary.BigEndian}

// tiffEntry finds a tag in the first directory, or returns nil. An entry has the tag and a type
// in two bytes each, and then a count and a value or offset in four bytes each.
func tiffEntry(tiff []byte, tag uint16) (entry []byte, order binary.ByteOrder) {
	const headerSize, entrySize = 8, 12
	order = byteOrders[string(tiff[:min(4, len(tiff))])]
	if order == nil || len(tiff) < headerSize {
		return nil, nil
	}
	offset := int64(order.Uint32(tiff[4:]))
	directory := tiff[min(offset, int64(len(tiff))):]
	if offset < headerSize || len(directory) < 2 {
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
