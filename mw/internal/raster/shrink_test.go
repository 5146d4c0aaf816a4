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
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

func written(t *testing.T, write func(io.Writer) error) []byte {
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

func headerOf(t *testing.T, file []byte) Header {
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

func oriented(plain []byte, orientation byte) []byte {
	exif := "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00"
	return slices.Concat(plain[:2], []byte(exif), plain[2:])
}

func TestOrientationMatchesImagings(t *testing.T) {
	plain := written(t, func(w io.Writer) error { return jpeg.Encode(w, marked(image.NewRGBA(image.Rect(0, 0, 60, 40))), nil) })
	for orientation := byte(1); orientation <= 8; orientation++ {
		file := oriented(plain, orientation)
		want, err := imaging.Decode(bytes.NewReader(file), imaging.AutoOrientation(true))
		require.NoError(t, err)
		got, err := decode(t.Context(), file, headerOf(t, file), 1200)
		require.NoError(t, err)
		assert.Equal(t, imaging.Clone(want), imaging.Clone(upright(got, orientationOf(file))), "orientation %d", orientation)
	}
}

func TestTransparencyGoesOntoWhite(t *testing.T) {
	file := written(t, func(w io.Writer) error { return png.Encode(w, image.NewNRGBA(image.Rect(0, 0, 200, 200))) })
	assert.Equal(t, color.NRGBA{255, 255, 255, 255}, imaging.Clone(shrunk(t, file, roomy)).NRGBAAt(30, 30))
}

func TestTheLadderLowersQualityBeforeSize(t *testing.T) {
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

// Real images, from TURNWASH_CORPUS or the files that TURNWASH_IMAGES lists, come
// out close to what the plain pipeline makes of them.
func TestRealImagesMatchThePlainPipeline(t *testing.T) {
	if os.Getenv("TURNWASH_CORPUS") == "" {
		t.Skip("TURNWASH_CORPUS is not set")
	}
	paths, err := filepath.Glob(filepath.Join(os.Getenv("TURNWASH_CORPUS"), "images", "*"))
	require.NoError(t, err)
	for _, path := range append(paths, filepath.SplitList(os.Getenv("TURNWASH_IMAGES"))...) {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		pixels, err := decode(t.Context(), file, headerOf(t, file), 1200)
		require.NoError(t, err, path)
		full, err := imaging.Decode(bytes.NewReader(file))
		require.NoError(t, err, path)
		onWhite := imaging.Overlay(imaging.New(full.Bounds().Dx(), full.Bounds().Dy(), color.White), full, image.Point{}, 1)
		want := imaging.Resize(onWhite, pixels.Rect.Dx(), pixels.Rect.Dy(), imaging.Lanczos)
		got := psnr(imaging.Clone(pixels), want)
		t.Logf("%s: %v to %v, %.1f dB", filepath.Base(path), full.Bounds().Max, pixels.Rect.Max, got)
		assert.GreaterOrEqual(t, got, 35.0, path)
	}
}
