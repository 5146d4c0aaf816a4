package workload

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
)

// Photo returns a JPEG of 12 megapixels with shapes at every scale and sensor
// noise, which compresses about as a camera's does.
func Photo() ([]byte, error) {
	photo := image.NewYCbCr(image.Rect(0, 0, 4000, 3000), image.YCbCrSubsampleRatio420)
	random := rand.New(rand.NewPCG(3, 4))
	wave := func(at int, period float64) float64 { return math.Sin(float64(at) / period) }
	for y := range photo.Rect.Dy() {
		for x := range photo.Rect.Dx() {
			light := 120 + 50*wave(x+y, 400) + 25*wave(x, 37)*wave(y, 23) + 12*wave(x-2*y, 7) + 3*random.NormFloat64()
			if (x/250+y/170)%3 == 0 {
				light -= 25
			}
			photo.Y[photo.YOffset(x, y)] = uint8(max(light, 0))
			if x%2 == 0 && y%2 == 0 {
				at := photo.COffset(x, y)
				photo.Cb[at], photo.Cr[at] = uint8(128+30*wave(x, 300)), uint8(128+30*wave(y, 200))
			}
		}
	}
	var file bytes.Buffer
	err := jpeg.Encode(&file, photo, &jpeg.Options{Quality: 90})
	return file.Bytes(), err
}

// ImageRequest returns an Anthropic request with these image files.
func ImageRequest(mediaType string, files ...[]byte) []byte {
	body := []byte(`{"messages":[{"role":"user","content":[`)
	for _, file := range files {
		body = fmt.Appendf(body, `{"type":"image","source":{"type":"base64","media_type":%q,"data":"`, mediaType)
		body = append(base64.StdEncoding.AppendEncode(body, file), `"}},`...)
	}
	return append(body, `{"type":"text","text":"What is this?"}]}]}`...)
}
