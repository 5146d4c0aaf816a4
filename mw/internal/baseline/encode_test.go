package baseline

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// patchy returns an image with flat areas, gradients, and noise that spans the whole range.
func patchy(size image.Point) *image.YCbCr {
	m, random := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420), rand.New(rand.NewPCG(1, 2))
	for _, plane := range [][]byte{m.Y, m.Cb, m.Cr} {
		for i := range plane {
			plane[i] = [...]byte{0xff, byte(i % size.X), byte(random.Uint32()), byte(i % 2 * 0xff), 0}[i*5/len(plane)]
		}
	}
	return m
}

// distortion returns the root mean square difference between m and the file, in each plane.
func distortion(t *testing.T, m *image.YCbCr, file []byte) (planes [3]float64) {
	t.Helper()
	decoded, err := jpeg.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	got, ok := decoded.(*image.YCbCr)
	require.True(t, ok)
	require.Equal(t, m.Rect, got.Rect)
	for i := range m.Y {
		a, b := m.YCbCrAt(i%m.YStride, i/m.YStride), got.YCbCrAt(i%m.YStride, i/m.YStride)
		for p, d := range [3]int{int(a.Y) - int(b.Y), int(a.Cb) - int(b.Cb), int(a.Cr) - int(b.Cr)} {
			planes[p] += float64(d*d) / float64(len(m.Y))
		}
	}
	return [3]float64{math.Sqrt(planes[0]), math.Sqrt(planes[1]), math.Sqrt(planes[2])}
}

func TestEncodingIsAsGoodAsImageJPEGs(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {16, 16}, {17, 64}, {33, 65}, {200, 301}} {
		for _, quality := range []int{40, 85, 100} {
			m := patchy(size)
			var reference bytes.Buffer
			require.NoError(t, jpeg.Encode(&reference, m, &jpeg.Options{Quality: quality}))
			file := NewEncoder(m, false, quality).Finish(nil)
			require.InEpsilon(t, reference.Len(), len(file), 0.03, "%v at %d", size, quality)
			want := distortion(t, m, reference.Bytes())
			for plane, got := range distortion(t, m, file) {
				require.LessOrEqual(t, got, 1.03*want[plane]+0.1, "%v at %d, plane %d", size, quality, plane)
			}
		}
	}
}

func TestEncodingInStepsChangesNoByte(t *testing.T) {
	m := patchy(image.Pt(50, 101))
	for _, grey := range []bool{false, true} {
		e := NewEncoder(m, grey, 85)
		for rows := 0; rows < 110; rows += 7 {
			e.Advance(rows)
		}
		require.Equal(t, NewEncoder(m, grey, 85).Finish(nil), e.Finish(nil))
	}
}

func TestGreyHasOnlyTheYPlane(t *testing.T) {
	m := patchy(image.Pt(21, 43))
	decoded, err := jpeg.Decode(bytes.NewReader(NewEncoder(m, true, 100).Finish(nil)))
	require.NoError(t, err)
	grey, ok := decoded.(*image.Gray)
	require.True(t, ok)
	for i, want := range m.Y {
		require.InDelta(t, want, grey.GrayAt(i%m.YStride, i/m.YStride).Y, 2)
	}
}
