package raster

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

func written(t testing.TB, write func(io.Writer) error) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, write(&file))
	return file.Bytes()
}

// marked paints an image blue, with a red top left quarter.
func marked(m draw.Image) image.Image {
	size := m.Bounds().Size()
	draw.Draw(m, m.Bounds(), image.NewUniform(color.RGBA{B: 255, A: 255}), image.Point{}, draw.Src)
	draw.Draw(m, image.Rectangle{Max: size.Div(2)}, image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	return m
}

func headerOf(t testing.TB, file []byte) Header {
	t.Helper()
	h, ok := ReadHeader(base64.StdEncoding.AppendEncode(nil, file))
	require.True(t, ok)
	return h
}

func shrunk(t *testing.T, file []byte, bounds Bounds) image.Image {
	t.Helper()
	data, err := Shrink(t.Context(), file, headerOf(t, file), bounds)
	require.NoError(t, err)
	require.LessOrEqual(t, len(data), bounds.Bytes)
	m, err := jpeg.Decode(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
	require.NoError(t, err)
	return m
}

func psnr(a, b *image.NRGBA) float64 {
	var squares float64
	for i := range a.Pix {
		squares += math.Pow(float64(a.Pix[i])-float64(b.Pix[i]), 2)
	}
	return 10 * math.Log10(255*255/(squares/float64(len(a.Pix)*3/4)))
}

var roomy = Bounds{Side: 60, Bytes: 1 << 20}

func TestEveryFormatShrinks(t *testing.T) {
	area := image.Rect(0, 0, 250, 125)
	rgba := marked(image.NewRGBA(area))
	palette := color.Palette{color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}}
	for name, write := range map[string]func(io.Writer) error{
		"image/jpeg":         func(w io.Writer) error { return jpeg.Encode(w, rgba, nil) },
		"image/png":          func(w io.Writer) error { return png.Encode(w, rgba) },
		"image/png 16-bit":   func(w io.Writer) error { return png.Encode(w, marked(image.NewRGBA64(area))) },
		"image/png paletted": func(w io.Writer) error { return png.Encode(w, marked(image.NewPaletted(area, palette))) },
		"image/gif":          func(w io.Writer) error { return gif.Encode(w, rgba, nil) },
		"image/bmp":          func(w io.Writer) error { return bmp.Encode(w, rgba) },
		"image/tiff":         func(w io.Writer) error { return tiff.Encode(w, rgba, nil) },
	} {
		file := written(t, write)
		h := headerOf(t, file)
		assert.Contains(t, name, h.MediaType)
		assert.Equal(t, area.Size(), image.Pt(h.Width, h.Height), name)
		small := imaging.Clone(shrunk(t, file, roomy))
		require.Equal(t, image.Pt(60, 30), small.Rect.Size(), name)
		assert.Greater(t, small.NRGBAAt(10, 5).R, uint8(230), name)
		assert.Greater(t, small.NRGBAAt(50, 25).B, uint8(230), name)

		_, ok := ReadHeader(base64.StdEncoding.AppendEncode(nil, file[:9]))
		assert.False(t, ok, "%s cut off in its header", name)
	}
}

func testFile(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return file
}

func requireQuadrants(t *testing.T, m image.Image, want [4]color.NRGBA) {
	t.Helper()
	pixels, size := imaging.Clone(m), m.Bounds().Size()
	for i, c := range want {
		got := pixels.NRGBAAt(size.X*(1+i%2*2)/4, size.Y*(1+i/2*2)/4)
		require.InDeltaSlice(t, []byte{c.R, c.G, c.B}, []byte{got.R, got.G, got.B}, 4, "quadrant %d", i)
	}
}

var white, black, red, green = color.NRGBA{R: 255, G: 255, B: 255}, color.NRGBA{}, color.NRGBA{R: 255}, color.NRGBA{G: 160}

func TestUnusualEncodingsLookTheSame(t *testing.T) {
	for _, name := range []string{
		"lossy.webp", "alpha.webp", "alpha-lossless.webp", "animated.webp", "orientation6.webp", "orientation6.png", "no-huffman-tables.jpg",
		"padding-as-alpha.bmp", "unused-alpha.webp",
	} {
		for _, side := range []int{90, 900} {
			t.Run(name, func(t *testing.T) {
				m := shrunk(t, testFile(t, name), Bounds{Side: side, Bytes: 1 << 20})
				require.Greater(t, m.Bounds().Dx(), m.Bounds().Dy())
				requireQuadrants(t, m, [4]color.NRGBA{white, black, red, green})
			})
		}
	}
}

func TestAFaxIsNotInverted(t *testing.T) {
	requireQuadrants(t, shrunk(t, testFile(t, "fax.tiff"), roomy), [4]color.NRGBA{white, black, black, black})
}

func TestAStrayRestartMarkerHidesNoHeader(t *testing.T) {
	_, file := pngAndJPEG(t, image.NewGray(image.Rect(0, 0, 9, 5)))
	assert.Equal(t, headerOf(t, file), headerOf(t, append([]byte{0xff, 0xd8, 0xff, markerRestart}, file[2:]...)))
}

// The reduced decoder notices the missing end only after it has drawn most rows, which are then encoded already.
func TestImageJPEGTakesOverFromTheReducedDecoder(t *testing.T) {
	file := written(t, func(w io.Writer) error { return jpeg.Encode(w, marked(image.NewRGBA(image.Rect(0, 0, 600, 600))), nil) })
	const comment, end = "\xff\xfe\x00\x03!", "\xff\xd9"
	blue := color.NRGBA{B: 255}
	m := shrunk(t, append(bytes.TrimSuffix(file, []byte(end)), comment+end...), Bounds{Side: 300, Bytes: 1 << 20})
	requireQuadrants(t, m, [4]color.NRGBA{red, blue, blue, blue})
}

func TestAPNGIsShrunkWithoutItsBitmap(t *testing.T) {
	screen := image.NewGray(image.Rect(0, 0, 3840, 2160)) // of all 8-bit kinds, grey has the smallest bitmap
	for i := 0; i < len(screen.Pix); i += 997 {
		screen.Pix[i] = byte(i)
	}
	file := written(t, func(w io.Writer) error { return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, screen) })
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Shrink(t.Context(), file, headerOf(t, file), Bounds{Side: 1200, Bytes: 1 << 20})
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(len(screen.Pix)))
}

func TestTransparencyGoesOntoWhite(t *testing.T) {
	file := written(t, func(w io.Writer) error { return png.Encode(w, image.NewNRGBA(image.Rect(0, 0, 200, 200))) })
	assert.Equal(t, color.NRGBA{255, 255, 255, 255}, imaging.Clone(shrunk(t, file, roomy)).NRGBAAt(30, 30))
}

func TestQualityIsLoweredBeforeSize(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 200, 200))
	_, err := rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	require.NoError(t, err)
	file := written(t, func(w io.Writer) error { return png.Encode(w, noise) })
	assert.Equal(t, 200, shrunk(t, file, Bounds{Side: 1200, Bytes: 30_000}).Bounds().Dx())
	assert.Less(t, shrunk(t, file, Bounds{Side: 1200, Bytes: 5000}).Bounds().Dx(), 150)
	_, err = Shrink(t.Context(), file, headerOf(t, file), Bounds{Side: 1200, Bytes: 100})
	require.ErrorContains(t, err, "no size fits")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Shrink(cancelled, file, headerOf(t, file), roomy)
	require.ErrorIs(t, err, context.Canceled)
}

// Before encoding, real images are close to the result of the plain pipeline: a full decode and
// imaging's Lanczos filter. They come from TURNWASH_CORPUS, and the files that TURNWASH_IMAGES lists.
func TestRealImagesMatchThePlainPipeline(t *testing.T) {
	if os.Getenv("TURNWASH_CORPUS") == "" {
		t.Skip("TURNWASH_CORPUS is not set")
	}
	paths, err := filepath.Glob(filepath.Join(os.Getenv("TURNWASH_CORPUS"), "images", "*"))
	require.NoError(t, err)
	for _, path := range append(paths, filepath.SplitList(os.Getenv("TURNWASH_IMAGES"))...) {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		pixels, err := metadata{}.decodeUpright(t.Context(), file, headerOf(t, file), 1200)
		require.NoError(t, err, path)
		full, err := imaging.Decode(bytes.NewReader(file))
		require.NoError(t, err, path)
		if filepath.Ext(path) == ".webp" && full.ColorModel() != color.NRGBAModel {
			continue // the plain pipeline shows a lossy WebP washed out
		}
		onWhite := imaging.Overlay(imaging.New(full.Bounds().Dx(), full.Bounds().Dy(), color.White), full, image.Point{}, 1)
		want := imaging.Resize(onWhite, pixels.Rect.Dx(), pixels.Rect.Dy(), imaging.Lanczos)
		got := psnr(imaging.Clone(pixels), want)
		t.Logf("%s: %v to %v, %.1f dB", filepath.Base(path), full.Bounds().Max, pixels.Rect.Max, got)
		least := 40.0
		if pixels.Rect == full.Bounds() {
			least = 35 // a small image has sharp colours, which JPEG stores at half the resolution
		}
		assert.GreaterOrEqual(t, got, least, path)
	}
}
