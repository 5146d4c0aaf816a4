package raster

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/turnwash/turnwash/mw/internal/pngrow"
)

func (c *canvas) drawPNG(ctx context.Context, file []byte) error {
	f, err := pngrow.Open(file)
	if err != nil {
		return err
	}
	if f.Size != c.source {
		return errWrongSize
	}
	return f.Decode(ctx, c.newConverter(f.Channels, f.Palette).add)
}

// pngMetadata follows the specification's order for colours: cICP, then iCCP, then sRGB, then gAMA.
func pngMetadata(file []byte) (m metadata) {
	var codePoints, compressedProfile, gamma []byte
	isSRGB := false
	for chunk := range pngrow.Chunks(file) {
		switch chunk.Type() {
		case "eXIf":
			m.exif = chunk.Data()
		case "cICP":
			codePoints = chunk.Data()
		case "iCCP":
			_, compressedProfile, _ = bytes.Cut(chunk.Data(), []byte{0, 0}) // after its name and method
		case "sRGB":
			isSRGB = true
		case "gAMA":
			gamma = chunk.Data()
		}
	}
	if profile, err := zlib.NewReader(bytes.NewReader(compressedProfile)); err == nil {
		if data, err := io.ReadAll(io.LimitReader(profile, int64(maxProfile)+1)); err == nil {
			m.profile = data
		}
	}
	switch {
	case len(codePoints) >= 2:
		// A profile beside cICP can stand in for its primaries, but not for an HDR transfer curve.
		// The usual values are those of sRGB and of ordinary video, which look much alike, and "unspecified".
		usualPrimaries := slices.Contains([]byte{1, 2, 5, 6}, codePoints[0])
		usualCurve := slices.Contains([]byte{1, 2, 4, 6, 13, 14, 15}, codePoints[1])
		m.otherColours = !usualCurve || !usualPrimaries && m.profile == nil
	case m.profile == nil && !isSRGB && len(gamma) == 4:
		const sRGBGamma, tolerance = 45_455, 11_000 // in hundred-thousandths
		value := binary.BigEndian.Uint32(gamma)
		m.otherColours = value != 0 && (value < sRGBGamma-tolerance || value > sRGBGamma+tolerance)
	}
	return m
}
