package mw_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/responses"
	"github.com/turnwash/turnwash/mw"
)

func pngData(t *testing.T, side int) string {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side/2))))
	return base64.StdEncoding.EncodeToString(file.Bytes())
}

var dataURL = regexp.MustCompile(`data:([\w/]*);base64,([^"]*)|NOTE|https:[^"]*`)

// describeImages lists what a body has where images were.
func describeImages(body []byte) string {
	var found []string
	for _, match := range dataURL.FindAllStringSubmatch(string(body), -1) {
		config, _, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(match[2])))
		if err != nil {
			found = append(found, match[0])
		} else {
			found = append(found, fmt.Sprintf("%s %dx%d", match[1], config.Width, config.Height))
		}
	}
	return strings.Join(found, ", ")
}

func TestImages(t *testing.T) {
	const asPNG = "data:image/png;base64,"
	small, large := pngData(t, 40), pngData(t, 200)
	var photo bytes.Buffer
	require.NoError(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 200, 100)), nil))
	arithmetic := bytes.Replace(photo.Bytes(), []byte("\xff\xc0"), []byte("\xff\xc9"), 1)
	unusual := "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(arithmetic)
	file, err := base64.StdEncoding.DecodeString(large)
	require.NoError(t, err)
	const afterHeader, linearGamma = 33, "\x00\x00\x00\x04gAMA\x00\x01\x86\xa0\x31\xe8\x96\x5f"
	linear := asPNG + base64.StdEncoding.EncodeToString(slices.Insert(file, afterHeader, []byte(linearGamma)...))
	heic := "data:image/heic;base64," + base64.StdEncoding.EncodeToString([]byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00"))
	lowLimit := func(l *mw.ImageLimits) { l.MaxSide = 150 }
	manyImages := func(l *mw.ImageLimits) { l.ManyImages, l.ManyImagesSide = 1, 20 }
	onlyJPEG := func(l *mw.ImageLimits) { l.MediaTypes = []string{"image/jpeg"} }
	always := func(*chain.Transcript) bool { return true }
	for name, c := range map[string]struct {
		urls   []string
		detail string
		adjust func(*mw.ImageLimits)
		want   string // empty if the bytes must stay
	}{
		"within limits":        {urls: []string{asPNG + small}},
		"a link":               {urls: []string{"https://example.com/a.png"}},
		"a document":           {urls: []string{"data:application/pdf;base64,JVBERi0x"}},
		"too wide":             {urls: []string{asPNG + large, asPNG + small, asPNG + large}, want: "image/jpeg 100x50, image/png 40x20, image/jpeg 100x50"},
		"original detail":      {urls: []string{asPNG + large}, detail: "original"},
		"coordinates":          {urls: []string{asPNG + large}, adjust: func(l *mw.ImageLimits) { l.Coordinates = always }},
		"the hard limit":       {urls: []string{asPNG + large}, detail: "original", adjust: lowLimit, want: "image/jpeg 150x75"},
		"few images":           {urls: []string{asPNG + small}, adjust: func(l *mw.ImageLimits) { l.ManyImages, l.ManyImagesSide = 1, 20 }},
		"many images":          {urls: []string{asPNG + small, "https://a"}, adjust: manyImages, want: "image/jpeg 20x10, https://a"},
		"mislabelled":          {urls: []string{"data:image/jpeg;base64," + small}, want: "image/png 40x20"},
		"a harmless label":     {urls: []string{"data:image/jpeg;base64," + small}, adjust: func(l *mw.ImageLimits) { l.LooseLabel = true }},
		"a doubled prefix":     {urls: []string{asPNG + asPNG + small}, want: "image/png 40x20"},
		"no prefix":            {urls: []string{small}, want: "image/png 40x20"},
		"wrapped lines":        {urls: []string{asPNG + small[:8] + `\r\n` + small[8:]}, want: "image/png 40x20"},
		"a refused type":       {urls: []string{asPNG + small}, adjust: onlyJPEG, want: "image/jpeg 40x20"},
		"HEIC, taken":          {urls: []string{heic}, adjust: func(l *mw.ImageLimits) { l.MediaTypes = nil }},
		"HEIC, refused":        {urls: []string{heic}, want: "NOTE"},
		"no image":             {urls: []string{asPNG, asPNG + "bm90IGFuIGltYWdl", asPNG + small[:20]}, want: "NOTE, NOTE, NOTE"},
		"large and cut off":    {urls: []string{asPNG + large[:64]}},
		"cut off, mislabelled": {urls: []string{"data:image/jpeg;base64," + large[:64]}, want: "image/png 200x100"},
		"cut off and too wide": {urls: []string{asPNG + large[:64]}, adjust: lowLimit, want: "NOTE"},
		"odd colours":          {urls: []string{linear}},
		"odd colours, too big": {urls: []string{linear}, adjust: lowLimit, want: "image/jpeg 100x50"},
		"an unusual JPEG":      {urls: []string{unusual}},
		"unusual and too wide": {urls: []string{unusual}, adjust: lowLimit, want: "NOTE"},
		"past the area limit":  {urls: []string{asPNG + large}, adjust: func(l *mw.ImageLimits) { l.MaxPixels = 1000 }, want: "NOTE"},
	} {
		t.Run(name, func(t *testing.T) {
			limits := mw.ImageLimits{PreferredSide: 100, MediaTypes: []string{"image/png", "image/jpeg"}}
			if c.adjust != nil {
				c.adjust(&limits)
			}
			body := `{"input":[{"type":"function_call_output","call_id":"a","output":[`
			for _, url := range c.urls {
				body += `{"type":"input_image","detail":"` + c.detail + `","image_url":"` + url + `"},`
			}
			request, err := responses.Parse([]byte(body + `{"type":"input_text","text":"kept"}]}]}`))
			require.NoError(t, err)
			defer request.Release()
			rule := chain.Rule{Name: "images", Middleware: mw.Images(limits, mw.NewImageCache(1<<20), mw.Placeholders{BadImage: "NOTE"})}
			out, changed, err := request.Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(rule)})
			require.NoError(t, err)
			assert.Equal(t, c.want, describeImages(out))
			assert.Equal(t, changed, bytes.Contains(out, []byte("kept")))
		})
	}
}
