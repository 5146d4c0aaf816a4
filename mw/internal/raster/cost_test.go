package raster

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCost(t *testing.T) {
	file := func(bytes int) Base64 { return Base64(strings.Repeat("AAAA", bytes/3)) }
	scans := Base64(base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{0xff, markerStartOfScan, 0, 8, 1}, MaxScans+1)))
	for _, c := range []struct {
		header Header
		data   Base64
		limit  string
	}{
		{sized("image/jpeg", 11_500, 8650, 3), file(1 << 20), ""},
		{sized("image/png", 10_000, 10_000, 4), file(300_000), ""},
		{sized("image/png", 10_000, 10_000, 8), file(300_000), "memory"},
		{sized("image/png", 100_000, 1, 4), file(300_000), "a side's length"},
		{sized("image/gif", 10_000, 10_000, 2), file(36), "pixels for each byte"},
		{sized("image/jpeg", 100, 100, 15), scans, "scans"},
	} {
		_, limit := c.header.Cost(c.data)
		assert.Equal(t, c.limit, limit, "%+v", c.header)
	}
}

func TestAllowance(t *testing.T) {
	allowed := func(h Header, fileSize int) (n int) {
		var a Allowance
		data := Base64(strings.Repeat("AAAA", fileSize/3))
		work, _ := h.Cost(data)
		for range 100 {
			if a.Spend(work, data) {
				n++
			}
		}
		return n
	}
	assert.Equal(t, 100, allowed(sized("image/png", 3840, 2160, 4), 10_000), "screenshots that compress well")
	assert.InDelta(t, 85, allowed(sized("image/png", 4000, 3000, 4), 1000), 2, "blank ones of 12 megapixels")
}

func TestDepth(t *testing.T) {
	var photo bytes.Buffer
	require.NoError(t, jpeg.Encode(&photo, image.NewRGBA(image.Rect(0, 0, 8, 8)), nil))
	progressive := bytes.Replace(photo.Bytes(), []byte{0xff, 0xc0}, []byte{0xff, markerProgressive}, 1)
	for want, file := range map[int][]byte{2: photo.Bytes(), 8: progressive} {
		h, _ := ReadHeader(base64.StdEncoding.AppendEncode(nil, file))
		assert.Equal(t, want, h.Depth)
	}
}
