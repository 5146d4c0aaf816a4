package fuzz

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/turnwash/turnwash/provider"
)

func addImages(f *testing.F) {
	f.Helper()
	pixels := image.NewRGBA(image.Rect(0, 0, 40, 24))
	var files [5]bytes.Buffer
	for _, err := range []error{
		png.Encode(&files[0], pixels), jpeg.Encode(&files[1], pixels, nil), gif.Encode(&files[2], pixels, nil),
		bmp.Encode(&files[3], image.NewGray(image.Rect(0, 0, 20, 2))), tiff.Encode(&files[4], image.NewGray(image.Rect(0, 0, 20, 2)), nil),
	} {
		require.NoError(f, err)
	}
	for _, file := range files {
		f.Add(file.Bytes())
	}
	f.Add([]byte("RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x13\xc0\x04\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"))
}

// sentImage returns the media type and the file that are sent. The media type is "" if a note
// replaced the image.
func sentImage(t *testing.T, file []byte, opts ...provider.Option) (mediaType string, sent []byte) {
	t.Helper()
	body := `{"messages":[{"role":"user","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` +
		base64.StdEncoding.EncodeToString(file) + `"}}]}]}`
	out, _, err := provider.Sanitize(t.Context(), nil, []byte(body), targetAt(0), opts...)
	require.NoError(t, err)
	var request struct {
		Messages []struct {
			Content []struct {
				Source struct {
					MediaType string `json:"media_type"`
					Data      []byte
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal(out, &request))
	source := request.Messages[0].Content[0].Source
	return source.MediaType, source.Data
}

// FuzzImageHeader compares the header reader with the standard decoders. A limit of one pixel keeps
// any image from being decoded.
func FuzzImageHeader(f *testing.F) {
	addImages(f)
	f.Fuzz(func(t *testing.T, file []byte) {
		mediaType, sent := sentImage(t, file, provider.WithImageSide(30), provider.WithImagePixels(1))
		config, format, err := image.DecodeConfig(bytes.NewReader(file))
		if err == nil && mediaType != "" && bytes.Equal(sent, file) {
			require.Equal(t, format, strings.TrimPrefix(mediaType, "image/"))
			require.LessOrEqual(t, max(config.Width, config.Height), 30)
		}
	})
}

// FuzzImageShrink checks that whatever is re-encoded is a JPEG within the limits.
func FuzzImageShrink(f *testing.F) {
	addImages(f)
	f.Fuzz(func(t *testing.T, file []byte) {
		var mediaType string
		var sent []byte
		const decoderBuffers = 40 << 20 // TIFF's decoder trusts a declared length up to 10 MiB, and may do so a few times
		requireLinear(t, file, decoderBuffers, func() { mediaType, sent = sentImage(t, file, provider.WithImageSide(16), fewPixels) })
		if mediaType == "" || bytes.Equal(sent, file) {
			return
		}
		pixels, err := jpeg.Decode(bytes.NewReader(sent))
		require.NoError(t, err)
		require.LessOrEqual(t, max(pixels.Bounds().Dx(), pixels.Bounds().Dy()), 16)
	})
}
