package resample

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/require"
)

func scaled(src []byte, from, to image.Point) []byte {
	dst := make([]byte, to.X*to.Y)
	s := New(dst, Axis{from.X, to.X, from.X, to.X}, Axis{from.Y, to.Y, from.Y, to.Y})
	for row := range slices.Chunk(src, from.X) {
		s.Add(row)
	}
	return dst
}

func noise(random *rand.Rand, n int) []byte {
	samples := make([]byte, n)
	for i := range samples {
		samples[i] = byte(random.Uint32())
	}
	return samples
}

func TestAnySizeIsCloseToLanczos(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		from, to := image.Pt(1+random.IntN(90), 1+random.IntN(90)), image.Pt(1+random.IntN(50), 1+random.IntN(50))
		src := &image.Gray{Pix: noise(random, from.X*from.Y), Stride: from.X, Rect: image.Rectangle{Max: from}}
		want, worst := imaging.Resize(src, to.X, to.Y, imaging.Lanczos), 0
		for i, got := range scaled(src.Pix, from, to) {
			worst = max(worst, int(got)-int(want.Pix[4*i]), int(want.Pix[4*i])-int(got))
		}
		require.LessOrEqual(t, worst, 14, "%v to %v", from, to)
		require.Equal(t, src.Pix, scaled(src.Pix, from, from), "at its own size")
	}
}

func TestFlatStaysFlat(t *testing.T) {
	for _, from := range []image.Point{{65535, 2}, {3, 65535}, {1, 1}} {
		require.Equal(t, bytes.Repeat([]byte{201}, 6), scaled(bytes.Repeat([]byte{201}, from.X*from.Y), from, image.Pt(3, 2)))
	}
}

func TestVectorCodeMatchesThePortableVersion(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		from, to := 1+random.IntN(400), 1+random.IntN(70)
		f := newFilter(Axis{from, to, from, to})
		got, want := make([]byte, padded(to)), make([]byte, padded(to))
		row := noise(random, from+lanes)
		narrow(got, row, &f)
		narrowPortable(want, row, &f)
		require.Equal(t, want, got)

		rows := noise(random, (f.taps+1)*len(got))
		blend(got, rows, f.weightsOf(to/2))
		blendPortable(want, rows, f.weightsOf(to/2))
		require.Equal(t, want, got)
	}
}
