package main

import (
	"bufio"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// logLines is a writer that sends each line of the proxy's log to a channel.
type logLines chan string

func (l logLines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

type runningProxy struct {
	url, admin string
	log        logLines
	stop       context.CancelFunc
	wait       func() exitStatus // waits for the proxy to exit, and returns its status
}

func startProxy(t *testing.T, handler http.HandlerFunc, flags ...string) runningProxy {
	t.Helper()
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	return launchProxy(t, exitDone, append([]string{"--upstream", upstream.URL + "/base", "--provider", "anthropic"}, flags...)...)
}

// launchProxy starts a proxy on a free port, and expects it to end with the exit code.
func launchProxy(t *testing.T, code exitStatus, flags ...string) runningProxy {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	log, exit := make(logLines, 100), make(chan exitStatus, 1)
	args := append([]string{"proxy", "--listen", "127.0.0.1:0"}, flags...)
	go func() { exit <- run(ctx, args, nil, io.Discard, log) }()
	p := runningProxy{log: log, stop: stop, wait: sync.OnceValue(func() exitStatus { return <-exit })}
	t.Cleanup(func() { assert.Equal(t, code, p.wait()) })
	first := <-log
	require.Contains(t, first, "listening")
	addresses := regexp.MustCompile(`http://[\d.:]+`).FindAllString(first, -1)
	p.url, p.admin = addresses[0], addresses[len(addresses)-1]
	return p
}

// request sends a request to the proxy. The header is given as name, value, name, value.
func (p runningProxy) request(t *testing.T, method, path string, body io.Reader, header ...string) (*http.Response, error) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, p.url+path, body)
	require.NoError(t, err)
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	return (&http.Transport{DisableKeepAlives: true, DisableCompression: true}).RoundTrip(req)
}

// post returns the status and the body of the answer.
func (p runningProxy) post(t *testing.T, path string, body io.Reader, header ...string) string {
	t.Helper()
	resp, err := p.request(t, http.MethodPost, path, body, header...)
	require.NoError(t, err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return fmt.Sprintf("%d %s", resp.StatusCode, answer)
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s%s %s", r.URL, r.Header.Get("X-Api-Key"), r.Header.Get("Content-Encoding"), body)
}

func TestProxyRepairsAndLogs(t *testing.T) {
	p := startProxy(t, echo)
	assert.Equal(t, "200 /base/v1/messages  "+soundRequest, p.post(t, "/v1/messages", strings.NewReader(soundRequest)))
	assert.Empty(t, p.log)
	assert.Equal(t, "200 /base/v1/messages?key=SECRET SECRET "+turnwash(t, damagedRequest, "fix").stdout,
		p.post(t, "/v1/messages?key=SECRET", strings.NewReader(damagedRequest), "X-Api-Key", "SECRET"))
	require.Len(t, p.log, 1)
	line := <-p.log
	assert.Regexp(t, `request repaired.*changes.pair-tool-calls=1`, line)
	assert.NotContains(t, line, "SECRET")
}

func TestProxyPassesTheRestThrough(t *testing.T) {
	p := startProxy(t, echo, "--max-bytes", "300")
	upload := strings.Repeat(damagedRequest, 9)
	assert.Equal(t, "200 /base/v1/files/a%2Fb  "+upload, p.post(t, "/v1/files/a%2Fb", strings.NewReader(upload)))
	assert.Equal(t, "200 /base/v1/messages gzip \x1f\x8b", p.post(t, "/v1/messages", strings.NewReader("\x1f\x8b"), "Content-Encoding", "gzip"))
	assert.Equal(t, "200 /base/v1/messages  {", p.post(t, "/v1/messages", strings.NewReader("{")))

	p = startProxy(t, echo, "--dry-run")
	assert.Equal(t, "200 /base/v1/messages  "+damagedRequest, p.post(t, "/v1/messages", strings.NewReader(damagedRequest)))
	assert.Contains(t, <-p.log, "would be repaired")
}

func TestProxyRecovers(t *testing.T) {
	const signed = `{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":"a"},{"role":"assistant","content":` +
		`[{"type":"thinking","thinking":"t","signature":"stale"},{"type":"text","text":"b"}]},{"role":"user","content":"c"}]}`
	p := startProxy(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "stale") {
			http.Error(w, "Invalid `signature` in `thinking` block", http.StatusBadRequest)
		}
	}, "--recover")
	assert.Equal(t, "200 ", p.post(t, "/v1/messages", strings.NewReader(signed)))
	assert.Contains(t, <-p.log, "request retried")
}

func TestProxyStreamsAndFinishesBeforeItStops(t *testing.T) {
	received := make(chan struct{})
	p := startProxy(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintln(w, "data: first")
		assert.NoError(t, http.NewResponseController(w).Flush())
		select {
		case <-received:
			fmt.Fprintln(w, "data: last")
		case <-r.Context().Done():
		}
	})
	resp, err := p.request(t, http.MethodPost, "/v1/messages", strings.NewReader(soundRequest))
	require.NoError(t, err)
	defer resp.Body.Close()
	events := bufio.NewReader(resp.Body)
	first, err := events.ReadString('\n')
	require.NoError(t, err)

	p.stop()
	assert.Contains(t, <-p.log, "shutting down")
	close(received)
	last, err := io.ReadAll(events)
	require.NoError(t, err)
	assert.Equal(t, "data: first\ndata: last\n", first+string(last))
	assert.Equal(t, exitDone, p.wait())
	assert.Empty(t, p.log)
}

func TestProxyPassesAnUpgradeThrough(t *testing.T) {
	p := startProxy(t, func(w http.ResponseWriter, r *http.Request) {
		conn, rw, err := http.NewResponseController(w).Hijack()
		if assert.NoError(t, err) {
			defer conn.Close()
			fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n", r.Header.Get("Upgrade"))
			frame, _ := rw.ReadString('\n')
			fmt.Fprint(conn, "got ", frame)
		}
	})
	resp, err := p.request(t, http.MethodGet, "/v1/responses", nil, "Connection", "Upgrade", "Upgrade", "websocket")
	require.NoError(t, err)
	defer resp.Body.Close()
	require.Equal(t, http.StatusSwitchingProtocols, resp.StatusCode)
	fmt.Fprintln(resp.Body.(io.Writer), "ping")
	frame, err := bufio.NewReader(resp.Body).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "got ping\n", frame)
}

func TestProxyRefusesARequestOverTheLimit(t *testing.T) {
	p := startProxy(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was forwarded") }, "--max-bytes", "50")
	for _, body := range []io.Reader{strings.NewReader(soundRequest), iotest.HalfReader(strings.NewReader(soundRequest))} {
		assert.Regexp(t, `^413 {.*limit of 50 bytes`, p.post(t, "/v1/messages", body))
	}
}

func TestProxyAnswersForAFailingUpstream(t *testing.T) {
	silent := startProxy(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}, "--header-timeout", "1ms")
	broken := startProxy(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for want, p := range map[string]runningProxy{"504": silent, "502": broken} {
		assert.Regexp(t, "^"+want+` {.*"proxy_error"`, p.post(t, "/v1/messages?key=SECRET", strings.NewReader(soundRequest)))
		line := <-p.log
		assert.Contains(t, line, "level=WARN")
		assert.NotContains(t, line, "SECRET")
	}
}

func TestProxySendsTheUserInAnUpstreamsURL(t *testing.T) {
	upstream := serveLocally(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Values("Authorization"), r.Header.Get("X-Api-Key"))
	})
	as := func(user string) string { return strings.Replace(upstream, "//", "//"+user+"@", 1) }
	basic := func(pair string) string { return "[Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) + "]" }
	p := launchProxy(t, exitDone, "--upstream", as("ada:p%40ss:word"), "--route", "/token="+as("token"),
		"--route", "/nobody="+as(""), "--route", "/plain="+upstream)
	for path, want := range map[string]string{
		"/v1/messages": basic("ada:p@ss:word"), "/v1/files": basic("ada:p@ss:word"), "/token/v1/messages": basic("token:"),
		"/nobody/v1/messages": "[Bearer own]", "/plain/v1/messages": "[Bearer own]",
	} {
		got := p.post(t, path, strings.NewReader(damagedRequest), "Authorization", "Bearer own", "X-Api-Key", "key")
		assert.Equal(t, "200 "+want+"key", got, path)
	}
	assert.Equal(t, "200 "+basic("ada:p@ss:word"), p.post(t, "/v1/messages", strings.NewReader(soundRequest)))
}

func TestProxyShowsNobodyTheUserInAnUpstreamsURL(t *testing.T) {
	var attempts atomic.Int32
	gateway := privateGateway(t, &attempts)
	upstream := serveLocally(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		assert.Equal(t, "SECRET", password, "retries have it too")
		switch r.URL.Path {
		case "/llm/v2/invoke":
			gateway(w, r)
		case "/refusing/v1/messages":
			http.Error(w, "Improperly formed request", http.StatusBadRequest)
		default:
			panic(http.ErrAbortHandler)
		}
	})
	folder := t.TempDir()
	p := launchProxy(t, exitDone, "--upstream", strings.Replace(upstream, "//", "//SECRET:SECRET@", 1), "--api", "openai-completions",
		"--log-level", "debug", "--admin", "127.0.0.1:0", "--save-refused", folder, "--lessons", filepath.Join(folder, "lessons.json"))
	var shown string
	for path, status := range map[string]string{"/llm/v2/invoke": "200", "/refusing/v1/messages": "400", "/broken/v1/messages": "502"} {
		answer := p.post(t, path, strings.NewReader(quirkyRequest))
		assert.Equal(t, status, answer[:3], path)
		shown += answer
	}
	assert.Greater(t, attempts.Load(), int32(1))
	resp, err := http.Get(p.admin + "/metrics")
	require.NoError(t, err)
	defer resp.Body.Close()
	metrics, _ := io.ReadAll(resp.Body)
	p.stop()
	require.Equal(t, exitDone, p.wait())
	for len(p.log) > 0 {
		shown += <-p.log
	}
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	require.NotEmpty(t, files)
	for _, file := range files {
		shown += read(t, file)
	}
	assert.NotRegexp(t, "SECRET|"+base64.StdEncoding.EncodeToString([]byte("SECRET")), shown+string(metrics))
}
