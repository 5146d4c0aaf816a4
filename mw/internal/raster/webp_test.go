package raster

import (
	"bytes"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/webp"
)

// animation returns a WebP of 192 by 128 pixels, whose first frame is a 96 by 64 file at the given offset.
func animation(t testing.TB, still string, x, y byte) []byte {
	t.Helper()
	frame := []byte{x / 2, 0, 0, y / 2, 0, 0, 95, 0, 0, 63, 0, 0, 0, 0, 0, 0}
	for name, data := range riffChunks(testFile(t, still)[riffHeaderSize:]) {
		if name != "VP8X" {
			frame = append(frame, riffChunk(name, data)...)
		}
	}
	header := riffChunk("VP8X", []byte{2, 0, 0, 0, 191, 0, 0, 127, 0, 0})
	return riffChunk("RIFF", slices.Concat([]byte("WEBP"), header, riffChunk("ANIM", make([]byte, 6)), riffChunk("ANMF", frame)))
}

func TestTheFirstFrameKeepsItsPlace(t *testing.T) {
	for _, still := range []string{"alpha.webp", "alpha-lossless.webp"} {
		m := shrunk(t, animation(t, still, 64, 44), Bounds{Side: 1200, Bytes: 1 << 20})
		requireQuadrants(t, m, [4]color.NRGBA{white, white, white, green})

		outside := animation(t, still, 100, 0)
		_, err := Shrink(t.Context(), outside, headerOf(t, outside), roomy)
		require.ErrorIs(t, err, errWrongSize)
	}
}

// FuzzFirstFrame checks that a file which x/image/webp reads has the same pixels after we have rewrapped it.
func FuzzFirstFrame(f *testing.F) {
	for _, still := range []string{"alpha.webp", "alpha-lossless.webp"} {
		f.Add(testFile(f, still))
		f.Add(animation(f, still, 2, 4))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		config, err := webp.DecodeConfig(bytes.NewReader(file))
		if err != nil || max(config.Width, config.Height) > 256 {
			return
		}
		frame, err := firstFrame(file, image.Pt(config.Width, config.Height))
		want, wantErr := webp.Decode(bytes.NewReader(file))
		if err != nil || wantErr != nil || bytes.Contains(file, []byte("ANMF")) {
			return
		}
		got, err := webp.Decode(bytes.NewReader(frame.file()))
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
