package raster

import (
	"crypto/sha256"
	"fmt"
	"image"
	"image/color/palette"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// speckled returns translucent noise over gradients.
func speckled(size image.Point) *image.NRGBA {
	m, random := image.NewNRGBA(image.Rectangle{Max: size}), rand.New(rand.NewPCG(1, 2))
	for i := range m.Pix {
		m.Pix[i] = byte(i%m.Stride/(3+i%4) + i/m.Stride + random.IntN(40))
	}
	return m
}

// If two replicas of a proxy encoded an image differently, they would break each other's prompt caches.
// So this digest must hold on every processor, and with the tag purego.
// It may change with a release of Go or of turnwash.
func TestEveryMachineMakesTheSameBytes(t *testing.T) {
	source := speckled(image.Pt(403, 301))
	indexed := image.NewPaletted(source.Rect, palette.WebSafe)
	draw.Draw(indexed, indexed.Rect, source, image.Point{}, draw.Src)
	files := [][]byte{
		written(t, func(w io.Writer) error { return png.Encode(w, source) }),
		written(t, func(w io.Writer) error { return png.Encode(w, indexed) }),
		written(t, func(w io.Writer) error { return jpeg.Encode(w, source, nil) }),
	}
	files = append(files, oriented(files[2], 6), testFile(t, "alpha.webp"))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		digest := sha256.New()
		for _, file := range files {
			for _, bounds := range []image.Point{{403, 1 << 20}, {300, 1 << 20}, {190, 1 << 20}, {90, 1 << 20}, {37, 1 << 20}, {403, 3000}} {
				data, err := Shrink(t.Context(), file, headerOf(t, file), Bounds{Side: bounds.X, Bytes: bounds.Y})
				require.NoError(t, err)
				digest.Write(data)
			}
		}
		assert.Equal(t, "726362bf86e291f49602fad5", fmt.Sprintf("%.12x", digest.Sum(nil)), "%d cores", cores)
	}
}
