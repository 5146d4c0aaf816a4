package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProxyRoutesByPrefix(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "other ", r.URL) }))
	defer other.Close()
	p := startProxy(t, echo, "--route", "/a="+other.URL+"/v1", "--route", "/a/b/="+other.URL)
	assert.Equal(t, "200 other /v1/x%2Fy?q=1", p.post(t, "/a/x%2Fy?q=1", nil))
	assert.Equal(t, "200 other /v1/x?q=a;b&r=100%", p.post(t, "/a/x?q=a;b&r=100%", nil), "the query passes as it is")
	assert.Equal(t, "200 other /x", p.post(t, "/a/b/x", nil))
	assert.Equal(t, "200 /base/ab  ", p.post(t, "/ab", nil))
}

func TestProxyWarnsAfterItsFirstLine(t *testing.T) {
	p := startProxy(t, echo, "--upstream", "http://127.0.0.1:1", "--provider", "antropic", "--config", write(t, "model: ${MODEL}"))
	assert.Contains(t, <-p.log, "line 1: ${NAME} is not expanded")
	assert.Contains(t, <-p.log, "only the last counts")
	assert.Contains(t, <-p.log, "did you mean anthropic?")
}

func TestProxyAndWebSockets(t *testing.T) {
	upgrade := func(p runningProxy, path string, header ...string) int {
		resp, err := p.request(t, http.MethodGet, path, nil, append(header, "Connection", "Upgrade", "Upgrade", "websocket")...)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		return resp.StatusCode
	}
	p := startProxy(t, echo, "--no-websocket")
	assert.Equal(t, http.StatusUpgradeRequired, upgrade(p, "/v1/responses"))
	assert.Equal(t, http.StatusOK, upgrade(p, "/v1/realtime"))

	p = startProxy(t, echo)
	for _, client := range []string{"codex_exec", "Codex Desktop", "pi"} {
		assert.Equal(t, http.StatusUpgradeRequired, upgrade(p, "/v1/responses", "Originator", client))
	}
	assert.Equal(t, http.StatusOK, upgrade(p, "/v1/responses", "Originator", "pipeline"))
	assert.Equal(t, http.StatusOK, upgrade(p, "/v1/responses"))
	require.Len(t, p.log, 1)
	assert.Contains(t, <-p.log, "--no-websocket")
}

func TestProxyCanBeWatched(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "refused")
	p := startProxy(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "messages.0.ts: Extra inputs are not permitted", http.StatusBadRequest)
	}, "--admin", "127.0.0.1:0", "--log-format", "json", "--save-refused", folder, "--recover", "--attempts", "2")
	resp, err := p.request(t, http.MethodPost, "/v1/messages", strings.NewReader(strings.Replace(damagedRequest, `"hi"`, `"hi","ts":1`, 1)),
		"X-Request-Id", "r-1", "Traceparent", "00-"+strings.Repeat("ab", 16)+"-00f067aa0ba902b7-01", "X-Api-Key", "SECRET")
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	assert.Equal(t, "pair-tool-calls", resp.Header.Get("Turnwash-Rules"))
	for _, message := range []string{"request repaired", "request retried", "request refused", "refused request saved"} {
		line := <-p.log
		assert.True(t, json.Valid([]byte(line)), line)
		assert.Regexp(t, `"msg":"`+message+`".*"request_id":"r-1","trace_id":"abab`, line)
	}

	admin := runningProxy{url: p.admin}
	for path, wanted := range map[string][]string{"/healthz": {"ok"}, "/metrics": {
		`turnwash_retries_total{kind="unknown member",model="other",route="/"} 1`, "turnwash_added_seconds_count 1",
		`turnwash_route_requests_total{model="other",outcome="repaired",route="/"} 1`,
		`turnwash_route_faults_total{model="other",route="/",rule="pair-tool-calls"} 1`,
		`turnwash_route_refusals_total{kind="unknown member",model="other",route="/"} 1`,
		`turnwash_route_searches_total{model="other",outcome="exhausted",route="/"} 1`,
	}} {
		resp, err := admin.request(t, http.MethodGet, path, nil)
		require.NoError(t, err)
		text, err := io.ReadAll(resp.Body)
		require.NoError(t, errors.Join(err, resp.Body.Close()))
		assert.Subset(t, strings.Split(string(text), "\n"), wanted)
	}

	saved, err := filepath.Glob(filepath.Join(folder, "*"))
	require.NoError(t, err)
	require.Len(t, saved, 2)
	for _, path := range saved {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.True(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows")
		assert.NotContains(t, read(t, path), "SECRET")
	}
	assert.Contains(t, turnwash(t, "", "explain", saved[1], saved[0]).stdout, "unknown member (status 400)")
}

func TestProxyClosesAClientThatStalls(t *testing.T) {
	p := startProxy(t, echo, "--body-timeout", "20ms")
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(p.url, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "POST /v1/messages HTTP/1.1\r\nHost: a\r\nContent-Length: 100\r\n\r\n{")
	answer, _ := io.ReadAll(conn) // returns when the proxy closes the connection
	assert.Contains(t, string(answer), "408 Request Timeout")
}

func TestTheBodyTimeoutDoesNotApplyToASlowUpstream(t *testing.T) {
	p := startProxy(t, func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(600 * time.Millisecond)
		fmt.Fprint(w, "late")
	}, "--body-timeout", "300ms")
	assert.Equal(t, "200 late", p.post(t, "/v1/messages", strings.NewReader(soundRequest)))
}
