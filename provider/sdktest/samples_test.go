package sdktest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// A sample is a request that is valid according to the types and comments of the provider's
// SDK. No sample was sent to a real provider.
type sample struct {
	Name, About string
	// URL only picks the target. If it is empty, the URL at the top of the sample's file applies.
	URL string
	// TidiedBy names the rules that change this request on purpose, outside minimal mode.
	TidiedBy []string
	// Body has <<png WxH>> in place of an image's base64.
	Body json.RawMessage
}

func readTestdata[T any](t *testing.T, name string) (v T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	require.NoError(t, err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&v))
	return v
}

func readSamples(t *testing.T, api string) []sample {
	t.Helper()
	file := readTestdata[struct {
		URL     string
		Samples []sample
	}](t, api)
	for i, s := range file.Samples {
		file.Samples[i].URL = cmp.Or(s.URL, file.URL)
	}
	return file.Samples
}

func (s sample) target(t *testing.T) provider.Target {
	t.Helper()
	u, err := url.Parse(s.URL)
	require.NoError(t, err)
	target, known := provider.Detect(u)
	require.True(t, known, "no API is detected at %s", s.URL)
	return target
}

var imageMark = regexp.MustCompile(`<<png \d+x\d+>>`)

func withImages(t *testing.T, body []byte) []byte {
	return imageMark.ReplaceAllFunc(body, func(mark []byte) []byte {
		var width, height int
		_, err := fmt.Sscanf(string(mark), "<<png %dx%d>>", &width, &height)
		require.NoError(t, err)
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))))
		return base64.StdEncoding.AppendEncode(nil, file.Bytes())
	})
}

func TestValidRequestKeepsItsBytes(t *testing.T) {
	for _, api := range apis {
		for _, s := range readSamples(t, api.name) {
			body := withImages(t, s.Body)
			for mode, option := range map[string]provider.Option{"default": provider.Without(s.TidiedBy...), "minimal": provider.Minimal()} {
				t.Run(api.name+"/"+s.Name+"/"+mode, func(t *testing.T) {
					out, report, err := provider.Sanitize(t.Context(), nil, body, s.target(t), option)
					require.NoError(t, err)
					if !bytes.Equal(body, out) || len(report.Changes) > 0 {
						t.Errorf("%s\nchanges: %v", s.About, report.Changes)
					}
				})
			}
		}
	}
}
