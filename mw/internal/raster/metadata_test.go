package raster

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func exifWith(orientation byte) string {
	return "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00"
}

func withSegment(file []byte, marker byte, payload string) []byte {
	return slices.Concat(file[:2], binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(2+len(payload))), []byte(payload), file[2:])
}

func oriented(file []byte, orientation byte) []byte {
	return withSegment(file, markerApp1, exifPrefix+exifWith(orientation))
}

// withChunk inserts a chunk after a PNG's header.
func withChunk(file []byte, name, data string) []byte {
	const afterHeader = 33
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), name+data...)
	return slices.Concat(file[:afterHeader], binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])), file[afterHeader:])
}

func pngAndJPEG(t testing.TB, m image.Image) (asPNG, asJPEG []byte) {
	t.Helper()
	return written(t, func(w io.Writer) error { return png.Encode(w, m) }), written(t, func(w io.Writer) error { return jpeg.Encode(w, m, nil) })
}

func TestOrientationMatchesImagings(t *testing.T) {
	asPNG, asJPEG := pngAndJPEG(t, marked(image.NewRGBA(image.Rect(0, 0, 96, 64))))
	for orientation := range byte(10) {
		want, err := imaging.Decode(bytes.NewReader(oriented(asJPEG, orientation)), imaging.AutoOrientation(true))
		require.NoError(t, err)
		asLong := exifPrefix + exifWith(0)[:13] + "\x04\x00\x00\x00\x01\x00\x00\x00" + string(orientation)
		for _, file := range [][]byte{oriented(asJPEG, orientation), withChunk(asPNG, "eXIf", exifWith(orientation)), withChunk(asPNG, "eXIf", asLong)} {
			got := shrunk(t, file, Bounds{Side: 1200, Bytes: 1 << 20})
			require.Equal(t, want.Bounds(), got.Bounds())
			assert.Greater(t, psnr(imaging.Clone(want), imaging.Clone(got)), 20.0, "orientation %d", orientation)
		}
	}
}

// profileFor returns the header of an ICC profile, padded to the given length.
func profileFor(colourSpace string, length int) string {
	return strings.Repeat("-", 16) + colourSpace + strings.Repeat("-", 16) + "acsp" + strings.Repeat("-", length-40)
}

func TestColoursAreKeptOrTheImageIs(t *testing.T) {
	colourPNG, colourJPEG := pngAndJPEG(t, marked(image.NewRGBA(image.Rect(0, 0, 96, 64))))
	greyPNG, _ := pngAndJPEG(t, marked(image.NewGray(image.Rect(0, 0, 96, 64))))
	inPNG := func(file []byte, profile string) []byte {
		compressed := written(t, func(w io.Writer) error {
			z := zlib.NewWriter(w)
			_, err := io.WriteString(z, profile)
			return errors.Join(err, z.Close())
		})
		return withChunk(file, "iCCP", "name\x00\x00"+string(compressed))
	}
	inJPEG := func(parts, profile string) []byte {
		return withSegment(colourJPEG, markerApp2, profilePrefix+parts+profile)
	}
	rgb, grey, longest := profileFor("RGB ", 500), profileFor("GRAY", 500), profileFor("RGB ", maxProfile)
	const refused, linearGamma = "refused", "\x00\x01\x86\xa0"
	for name, c := range map[string]struct {
		file []byte
		want string // the profile of the result
	}{
		"none":                   {colourPNG, ""},
		"PNG":                    {inPNG(colourPNG, rgb), rgb},
		"JPEG":                   {inJPEG("\x01\x01", rgb), rgb},
		"WebP":                   {append(testFile(t, "alpha.webp"), riffChunk("ICCP", []byte(rgb))...), rgb},
		"grey":                   {inPNG(greyPNG, grey), grey},
		"the longest":            {inPNG(colourPNG, longest), longest},
		"grey on colour":         {inPNG(colourPNG, grey), ""},
		"no profile":             {inPNG(colourPNG, "junk"), ""},
		"the usual gamma":        {withChunk(colourPNG, "gAMA", "\x00\x00\xb1\x8f"), ""},
		"gamma beside sRGB":      {withChunk(withChunk(colourPNG, "gAMA", linearGamma), "sRGB", "\x00"), ""},
		"cICP beside a profile":  {withChunk(inPNG(colourPNG, rgb), "cICP", "\x0c\x0d\x00\x01"), rgb},
		"a frame of a video":     {withChunk(colourPNG, "cICP", "\x01\x01\x00\x01"), ""},
		"another gamma":          {withChunk(colourPNG, "gAMA", linearGamma), refused},
		"HDR":                    {withChunk(colourPNG, "cICP", "\x09\x10\x00\x01"), refused},
		"CMYK":                   {inJPEG("\x01\x01", profileFor("CMYK", 500)), refused},
		"too long":               {inPNG(colourPNG, longest+"-"), refused},
		"in more than one piece": {inJPEG("\x01\x02", rgb), refused},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := Shrink(t.Context(), c.file, headerOf(t, c.file), Bounds{Side: 60, Bytes: 1 << 20, KeepColours: true})
			if c.want == refused {
				require.ErrorContains(t, err, "other colours")
				require.Equal(t, 60, shrunk(t, c.file, roomy).Bounds().Dx(), "without KeepColours")
				return
			}
			require.NoError(t, err)
			file, err := base64.StdEncoding.AppendDecode(nil, data)
			require.NoError(t, err)
			_, err = jpeg.Decode(bytes.NewReader(file))
			require.NoError(t, err)
			assert.Equal(t, c.want, string(metadataOf(file, headerOf(t, file)).profile))
		})
	}
}

// FuzzMetadata compares the EXIF reader with that of imaging, wherever ours finds an orientation.
// It also gives the same bytes to the other readers of metadata, which must not panic.
func FuzzMetadata(f *testing.F) {
	asPNG, asJPEG := pngAndJPEG(f, marked(image.NewRGBA(image.Rect(0, 0, 4, 2))))
	for orientation := range byte(9) {
		f.Add([]byte(exifWith(orientation)))
	}
	f.Add(withChunk(asPNG, "eXIf", exifWith(6)))
	f.Add(withSegment(asJPEG, markerApp2, profilePrefix+"\x01\x01"+profileFor("RGB ", 128)))
	f.Add(testFile(f, "alpha.webp"))
	const directoryInHeader = "MM\x00*\x00\x00\x00\x01.......\x01\x12\x00\x03\x00\x00\x00\x01\x00\x04\x00\x00"
	f.Add([]byte(directoryInHeader))
	plain, err := jpeg.Decode(bytes.NewReader(asJPEG))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, data []byte) {
		if h, ok := ReadHeader(base64.StdEncoding.AppendEncode(nil, data)); ok {
			m := metadataOf(data, h)
			m.turn()
			require.LessOrEqual(t, len(m.profileSegment()), 2+0xffff)
		}
		// imaging reads neither a doubled prefix nor an orientation of 32 bits.
		if entry, order := tiffEntry(data, 0x0112); entry == nil || order.Uint16(entry[2:]) == 4 || len(data) > 1000 {
			return
		}

		file := withSegment(asJPEG, markerApp1, exifPrefix+string(data))
		want, err := imaging.Decode(bytes.NewReader(file), imaging.AutoOrientation(true))
		require.NoError(t, err)
		if turn := jpegMetadata(file).turn(); turn != nil {
			require.Equal(t, imaging.Clone(want), turn(plain))
		}
	})
}
