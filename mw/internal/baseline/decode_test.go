package baseline

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/metrics"
	"testing"

	"github.com/stretchr/testify/require"
)

// decoded returns the rows of each plane.
func decoded(ctx context.Context, file []byte, factor int) (planes [3][][]byte, err error) {
	f, err := Open(file)
	if err != nil {
		return planes, err
	}
	err = f.Decode(ctx, factor, func(plane int, row []byte) { planes[plane] = append(planes[plane], bytes.Clone(row)) })
	return planes, err
}

// requireLikeReference compares each block with the low frequencies of the same block from image/jpeg.
// It skips blocks with a clamped sample, whose frequencies have changed, and returns how many it compared.
func requireLikeReference(t *testing.T, planes [3][][]byte, reference image.Image, factor int) (blocks int) {
	t.Helper()
	var full [3]image.Gray
	switch m := reference.(type) {
	case *image.Gray:
		full[0] = *m
	case *image.YCbCr:
		full = [3]image.Gray{{Pix: m.Y, Stride: m.YStride}, {Pix: m.Cb, Stride: m.CStride}, {Pix: m.Cr, Stride: m.CStride}}
	}
	size, side := reference.Bounds().Size(), 8/factor
	require.Len(t, planes[0], (size.Y+factor-1)/factor)
	require.Len(t, planes[0][0], (size.X+factor-1)/factor)
	for i, rows := range planes {
		require.Equal(t, full[i].Pix == nil, rows == nil)
		for y, row := range rows {
			for x, got := range row {
				want, ok := lowPassed(full[i].Pix[(y/side*full[i].Stride+x/side)*8:], full[i].Stride, side, x%side, y%side)
				if ok && math.Abs(want-float64(got)) > 2 {
					t.Fatalf("plane %d at %d,%d: got %d, want %.1f", i, x, y, got, want)
				}
				if ok && x%side == 0 && y%side == 0 {
					blocks++
				}
			}
		}
	}
	return blocks
}

// lowPassed reduces an 8 by 8 block to a square of the given side, and returns the sample at x, y.
func lowPassed(block []byte, stride, side, x, y int) (value float64, ok bool) {
	for i := range 64 {
		sample := block[i/8*stride+i%8]
		if sample == 0 || sample == 0xff {
			return 0, false
		}
		value += float64(sample) * weights[side][x][i%8] * weights[side][y][i/8]
	}
	return min(max(value, 0), 0xff), true
}

// weights[side][to][from] is how much one of a block's eight samples adds to one of the reduced samples.
var weights = func() (weights [5][4][8]float64) {
	for _, side := range []int{1, 2, 4} {
		for i := range side * 8 {
			to, from := i/8, i%8
			weights[side][to][from] = 1.0 / 8
			for u := 1; u < side; u++ {
				weights[side][to][from] += math.Cos(float64((2*from+1)*u)*math.Pi/16) * math.Cos(float64((2*to+1)*u)*math.Pi/float64(2*side)) / 4
			}
		}
	}
	return weights
}()

// samples has a file for each subsampling, some with restart markers or their own codes, and a grey one.
func samples(tb testing.TB) (files [][]byte) {
	tb.Helper()
	paths, err := filepath.Glob("testdata/*.jpg")
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	for _, path := range paths {
		file, err := os.ReadFile(path)
		require.NoError(tb, err)
		files = append(files, file)
	}
	grey, random := image.NewGray(image.Rect(0, 0, 21, 13)), rand.New(rand.NewPCG(1, 2))
	for i := range grey.Pix {
		grey.Pix[i] = byte(50 + random.IntN(150))
	}
	var file bytes.Buffer
	require.NoError(tb, jpeg.Encode(&file, grey, &jpeg.Options{Quality: 100}))
	return append(files, file.Bytes())
}

func TestEverySizeMatchesTheReference(t *testing.T) {
	for _, file := range samples(t) {
		reference, err := jpeg.Decode(bytes.NewReader(file))
		require.NoError(t, err)
		for _, factor := range []int{2, 4, 8} {
			planes, err := decoded(t.Context(), file, factor)
			require.NoError(t, err)
			require.GreaterOrEqual(t, requireLikeReference(t, planes, reference, factor), 6)
		}
	}
}

func TestAnythingElseIsRefused(t *testing.T) {
	for _, file := range samples(t) {
		for end := range file {
			_, err := decoded(t.Context(), file[:end], 2)
			require.ErrorIs(t, err, errUnhandled, "cut off at %d", end)
		}
		_, err := decoded(t.Context(), bytes.Replace(file, []byte("\xff\xc0"), []byte("\xff\xc2"), 1), 2)
		require.ErrorIs(t, err, errUnhandled, "progressive")

		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = decoded(cancelled, file, 2)
		require.ErrorIs(t, err, context.Canceled)
	}
}

// FuzzDecode compares the decoder with image/jpeg, on every file that both accept.
func FuzzDecode(f *testing.F) {
	for i, file := range samples(f) {
		f.Add(file, uint8(i))
	}
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	f.Fuzz(func(t *testing.T, file []byte, shift uint8) {
		factor, before := 2<<(shift%3), allocated()
		planes, err := decoded(t.Context(), file, factor)
		require.Less(t, allocated()-before, uint64(4<<20+2000*len(file)))
		if err != nil {
			return
		}
		if reference, err := jpeg.Decode(bytes.NewReader(file)); err == nil {
			requireLikeReference(t, planes, reference, factor)
		}
	})
}
