package raster

import (
	"image"
	"image/color"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConversionFollowsJFIF(t *testing.T) {
	const width = 2*stretch + 1 // the last pixel has no partner
	v := newCanvas(image.Pt(width, 16*16*16), width).newConverter(3, nil)
	row := make([]byte, 3*width)
	for i := range 16 * 16 * 16 {
		r, g, b := byte(i>>8*17), byte(i>>4%16*17), byte(i%16*17)
		copy(row[3*(width-1):], []byte{r, g, b})
		v.add(row)
		y, blue, red := color.RGBToYCbCr(r, g, b)
		require.InDeltaSlice(t, []byte{y, blue, red}, []byte{v.luma[width-1], v.blue[stretch], v.red[stretch]}, 1, "%d %d %d", r, g, b)
		require.Equal(t, []byte{0, 128, 128}, []byte{v.luma[0], v.blue[0], v.red[0]}, "the black pixels that never change")
	}
}
