package provider_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

func imageBlock(data string) string {
	return `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + data + `"}}`
}

func TestAnImageIsScaledOnlyWhereNothingCouldBeAPosition(t *testing.T) {
	tool := func(properties string) string {
		return `"tools":[{"name":"f","input_schema":{"type":"object","properties":{` + properties + `}}}],`
	}
	const number = `{"type":"integer"}`
	for members, scaled := range map[string]bool{
		``: true,
		tool(`"offset":` + number + `,"limit":` + number + `,"timeout":` + number): true,
		tool(`"-A":` + number + `,"-B":` + number + `,"start_line":` + number):     true,
		tool(`"amount":` + number):                                                      true,
		tool(`"view_range":{"type":"array","items":` + number + `}`):                    true,
		tool(`"links":{"type":["number","null"]},"oben":{"anyOf":[` + number + `]}`):    false,
		tool(`"at":{"type":"array","items":` + number + `}`):                            false,
		tool(`"target":{"properties":{"across":` + number + `,"down":` + number + `}}`): false,
		`"system":"The screen is 1440 by 2.",`:                                          false,
		`"system":"The screen is 800 by 600.",`:                                         true,
	} {
		body := claude(members, ask+`,{"role":"assistant","content":"a"},{"role":"user","content":[`+imageBlock(widePNG(t, 1440))+`]}`)
		_, report, err := provider.Sanitize(t.Context(), nil, []byte(body), provider.Target{})
		require.NoError(t, err)
		assert.Equal(t, scaled, report.Changed(), members)
	}
}

func TestImagesThatGeminiTakesStay(t *testing.T) {
	heic := base64.StdEncoding.EncodeToString([]byte("\x00\x00\x00\x1cftypheic\x00\x00\x00\x00mif1miaf\x00\x00"))
	wide := `{"inlineData":{"mimeType":"image/png","data":"` + widePNG(t, 1440) + `"}}`
	for body, target := range map[string]provider.Target{
		`{"agent":"research","input":[{"type":"image","mime_type":"image/heic","data":"` + heic + `"}]}`:           {API: provider.GeminiInteractions},
		`{"contents":[{"parts":[{"text":"q"}]},{"role":"model","parts":[` + wide + `]},{"parts":[{"text":"q"}]}]}`: {Model: "gemini-2.5-pro"},
		`{"contents":[{"parts":[` + wide + `]}]}`:                                                                  {Model: "gemini-2.5-flash-image"},
	} {
		out, _, err := provider.Sanitize(t.Context(), nil, []byte(body), target)
		require.NoError(t, err)
		assert.Equal(t, body, string(out))
	}
}

// costlyImages returns distinct images that Claude refuses for their width, and that together pass the
// limit on decoding. They are cut short, so that decoding them takes no time.
func costlyImages(t *testing.T) (blocks []string) {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 8100, 1900))))
	for i := range 80 {
		blocks = append(blocks, imageBlock(base64.StdEncoding.EncodeToString(file.Bytes()[:60+i])))
	}
	return blocks
}

func TestTheNewestImagesAreDecodedFirst(t *testing.T) {
	blocks := append(costlyImages(t), imageBlock(widePNG(t, 8100)))
	body := claude("", `{"role":"user","content":[`+strings.Join(blocks, ",")+`]}`)
	out, report, err := provider.Sanitize(t.Context(), nil, []byte(body), provider.Target{})
	require.NoError(t, err)
	assert.Contains(t, report.Changes[0].Problem, "limit on the work")
	assert.Regexp(t, `^[^/]*could not be read[^/]*image/jpeg`, string(out))
}

func TestABatchHasOneLimitOnDecoding(t *testing.T) {
	var entries []string
	for _, block := range costlyImages(t) {
		entries = append(entries, `{"custom_id":"a","params":`+claude("", `{"role":"user","content":[`+block+`]}`)+`}`)
	}
	batch := strings.NewReader(`{"requests":[` + strings.Join(entries, ",") + `]}`)
	report, err := provider.SanitizeBatch(t.Context(), new(bytes.Buffer), batch, provider.Target{}, nil)
	require.NoError(t, err)
	assert.Contains(t, report.Changes[len(entries)-1].Problem, "limit on the work")
}

// These pictures are wide enough to be scaled, but image/jpeg cannot decode them. Each must keep its
// bytes or its colours.
func TestAnUnusualJPEGStillLooksTheSame(t *testing.T) {
	for _, name := range []string{"progressive-restarts-trailer.jpg", "scans-with-restarts.jpg"} {
		file, err := os.ReadFile("../testdata/pictures/" + name)
		require.NoError(t, err)
		block := strings.Replace(imageBlock(base64.StdEncoding.EncodeToString(file)), "image/png", "image/jpeg", 1)
		out, _ := fix(t, messagesURL, chatWith("claude-sonnet-4-6", "", `{"role":"user","content":[`+block+`]}`))
		if strings.Contains(out, block) {
			continue
		}
		found := inlineImage.FindStringSubmatch(out)
		require.NotNil(t, found, "%s became a note", name)
		m, _, err := image.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(found[1])))
		require.NoError(t, err, name)
		size := m.Bounds().Size()
		for i, want := range [][]uint32{{255, 255, 255}, {0, 0, 0}, {255, 0, 0}, {0, 160, 0}} {
			r, g, b, _ := m.At(size.X*(1+i%2*2)/4, size.Y*(1+i/2*2)/4).RGBA()
			assert.InDeltaSlice(t, want, []uint32{r >> 8, g >> 8, b >> 8}, 6, "%s, quadrant %d", name, i)
		}
	}
}
