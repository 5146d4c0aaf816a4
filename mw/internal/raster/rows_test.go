package raster

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShadesAreThoseOfJFIF(t *testing.T) {
	row := newPlanarRow(2)
	for i := range 16 * 16 * 16 {
		r, g, b := byte(i>>8*17), byte(i>>4%16*17), byte(i%16*17)
		row.setPair(0, shadeOf(r, g, b), shadeOf(r, g, b))
		y, blue, red := color.RGBToYCbCr(r, g, b)
		require.InDeltaSlice(t, []byte{y, y, blue, red}, []byte{row.luma[0], row.luma[1], row.blue[0], row.red[0]}, 1, "%d %d %d", r, g, b)
	}
}
