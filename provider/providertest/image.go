package providertest

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"image"
	_ "image/gif" // these three register their formats for image.DecodeConfig
	_ "image/jpeg"
	_ "image/png"
	"strings"
)

var toStandardAlphabet = strings.NewReplacer("-", "+", "_", "/")

// decodeBase64 takes either alphabet, with or without padding.
func decodeBase64(data string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(toStandardAlphabet.Replace(strings.TrimRight(data, "=\r\n")))
}

// imageHeader returns the format and the longest side of a base64 image. The format
// is empty if the data is no PNG, JPEG, GIF or WebP.
func imageHeader(data string) (format string, side int) {
	raw, err := decodeBase64(data)
	if err != nil {
		return "", 0
	}
	if len(raw) >= 30 && string(raw[:4]) == "RIFF" && string(raw[8:12]) == "WEBP" {
		return "webp", webpSide(raw)
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(raw))
	if err != nil || format != "png" && format != "jpeg" && format != "gif" { // a program may have registered more
		return "", 0
	}
	return format, max(size.Width, size.Height)
}

func webpSide(raw []byte) int {
	at := func(offset int) int { return int(binary.LittleEndian.Uint32(raw[offset:])) }
	const bits14, bits24 = 1<<14 - 1, 1<<24 - 1
	switch string(raw[12:16]) {
	case "VP8X":
		return 1 + max(at(24)&bits24, at(26)>>8&bits24)
	case "VP8L":
		return 1 + max(at(21)&bits14, at(21)>>14&bits14)
	}
	return max(at(26)&bits14, at(26)>>16&bits14)
}

// checkImageURL checks a data URL as OpenAI's APIs do. Other URLs are accepted without being fetched.
func (r *review) checkImageURL(link string) {
	if !strings.HasPrefix(link, "data:image") {
		return
	}
	_, data, _ := strings.Cut(link, ";base64,")
	if raw, err := decodeBase64(data); err != nil || len(raw) == 0 {
		r.refuse("image/encoding", "Invalid 'image_url'. Expected a base64-encoded data URL with an image MIME type.")
	} else if format, _ := imageHeader(data); format == "" {
		r.refuse("image/undecodable", "The image data you provided does not represent a valid image.")
	}
}
