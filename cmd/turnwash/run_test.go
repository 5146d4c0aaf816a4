//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary be an agent: it sends its argument to the base URL of Anthropic.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "agent" {
		os.Exit(m.Run())
	}
	resp, err := http.Post(os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", "application/json", strings.NewReader(os.Args[2]))
	if err != nil {
		os.Exit(1)
	}
	_, _ = io.Copy(os.Stdout, resp.Body)
	_ = resp.Body.Close()
}

// onLoopback makes every upstream of run an echo.
func onLoopback(t *testing.T) (url string) {
	t.Helper()
	upstream := httptest.NewServer(http.HandlerFunc(echo))
	t.Cleanup(upstream.Close)
	for _, base := range baseURLs {
		t.Setenv(base.variables[0], upstream.URL+"/own")
	}
	t.Setenv("CODEX_HOME", t.TempDir())
	return upstream.URL
}

func TestRunRepairsAndSumsUp(t *testing.T) {
	onLoopback(t)
	got := turnwash(t, "", "run", "--", os.Args[0], "agent", damagedRequest)
	assert.Regexp(t, `(?s)^/own/v1/messages .*tool_result`, got.stdout)
	assert.Equal(t, outcome{exitDone, got.stdout, "turnwash: 1 request, 1 repaired (pair-tool-calls 1)\n"}, got)
}

func TestRunHandsOnInputSignalsAndStatus(t *testing.T) {
	onLoopback(t)
	for script, want := range map[string]int{
		`read n; exit $n`: 7,
		`kill -KILL $$`:   137,
		`trap "exit 9" USR1; kill -USR1 $PPID; while :; do sleep 0.01; done`: 9,
	} {
		got := turnwash(t, "7\n", "run", "sh", "-c", script)
		assert.Equal(t, want, got.code, script)
		assert.Contains(t, got.stderr, "no request to a model")
	}
	assert.Equal(t, 127, turnwash(t, "", "run", "no-such-agent").code)
}

func TestCodexGetsItsSetting(t *testing.T) {
	upstream := onLoopback(t)
	upstreamOf := func(args ...string) string {
		w, err := wire(append([]string{"/bin/codex"}, args...), "http://127.0.0.1:1")
		require.NoError(t, err)
		assert.Equal(t, []string{"/bin/codex", "-c", `openai_base_url="http://127.0.0.1:1/codex"`, "resume"}, w.command)
		return w.routes[len(w.routes)-1].Upstream.String()
	}
	assert.Equal(t, upstream+"/own", upstreamOf("resume"))
	require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("CODEX_HOME"), "config.toml"), []byte("# openai_base_url = 'no'\r\nopenai_base_url = '"+upstream+"/file'\r\n"), 0o600))
	assert.Equal(t, upstream+"/file", upstreamOf("resume"))
	assert.Equal(t, upstream+"/flag", upstreamOf("-c", `openai_base_url="`+upstream+`/flag"`, "resume"))
	assert.Equal(t, upstream+"/flag", upstreamOf("resume", "--config=openai_base_url="+upstream+"/flag"))
}
