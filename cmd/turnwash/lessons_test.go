package main

import (
	"bytes"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLessonsAreListedAndForgotten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lessons.json")
	p := startProxy(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte(`"ts"`)) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "{}")
	}, "--recover", "--lessons", path, "--admin", "127.0.0.1:0")
	resp, err := p.request(t, http.MethodPost, "/v1/messages", strings.NewReader(strings.Replace(soundRequest, `"hi"`, `"hi","ts":1`, 1)))
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	assert.Equal(t, "known-members", resp.Header.Get("Turnwash-Rules"))

	resp, err = runningProxy{url: p.admin}.request(t, http.MethodGet, "/metrics", nil)
	require.NoError(t, err)
	metrics, _ := io.ReadAll(resp.Body)
	require.NoError(t, resp.Body.Close())
	assert.Contains(t, string(metrics), `turnwash_recovery_steps_total{model="claude-sonnet-4-6",route="/",step="known-members"} 1`)

	assert.NotContains(t, turnwash(t, "", "lessons", path).stdout, "always", "one cure may be chance")
	longer := strings.Replace(soundRequest, `"hi"`, `"hi","ts":1},{"role":"assistant","content":"a"},{"role":"user","content":"q"`, 1)
	resp, err = p.request(t, http.MethodPost, "/v1/messages", strings.NewReader(longer))
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())

	listed := turnwash(t, "", "lessons", path).stdout
	require.Regexp(t, `\n[0-9a-f]{16} +127\.0\.0\.1.* known-members\n`, listed)
	assert.Regexp(t, `\n# 127\.0\.0\.1\S* claude-sonnet-4-6\nalways: \[known-members]\n$`, listed)
	assert.Contains(t, turnwash(t, "", "lessons", "--json", path).stdout, `"steps":["known-members"]`)
	assert.Equal(t, exitUnusable, turnwash(t, "", "lessons", "--forget", "zz", path).code)
	assert.Equal(t, "1 lesson forgotten\n", turnwash(t, "", "lessons", "--forget", strings.Split(listed, "\n")[1][:6], path).stdout)
	assert.Contains(t, turnwash(t, "", "lessons", path).stdout, "no lessons")
	assert.Equal(t, exitUnusable, turnwash(t, "", "lessons", write(t, "{")).code)
}
