package provider_test

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// Each case in testdata/cases is either modelled on a public bug report, or a valid request that only looks
// damaged.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("../testdata/cases/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(t *testing.T) {
			var c struct {
				URL                string
				Body               json.RawMessage
				BodyText           string `json:"body_text"`
				Breaks, Keep, Drop []string
			}
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(data, &c))
			if c.BodyText != "" {
				c.Body = []byte(c.BodyText)
			}
			u, err := url.Parse(c.URL)
			require.NoError(t, err)
			target, _ := provider.Detect(u)
			sanitize := func(body []byte, opts ...provider.Option) string {
				out, _, err := provider.Sanitize(t.Context(), nil, body, target, opts...)
				require.NoError(t, err)
				return string(out)
			}

			out := sanitize(c.Body)
			if len(c.Breaks) == 0 {
				assert.Equal(t, string(c.Body), sanitize(c.Body, provider.Minimal()))
			} else {
				assert.NotEqual(t, string(c.Body), out)
			}
			for _, kept := range c.Keep {
				assert.Contains(t, out, kept)
			}
			for _, dropped := range c.Drop {
				assert.NotContains(t, out, dropped)
			}
			assert.Equal(t, out, sanitize([]byte(out)), "a second run changes it")
		})
	}
}
