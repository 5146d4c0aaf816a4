package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider/providertest"
)

// quirkyRequest is sound Chat Completions, but has a long call id and two user turns in a row.
const quirkyRequest = `{"model":"acme-large","messages":[{"role":"user","content":"a"},{"role":"user","content":"b"},
{"role":"assistant","tool_calls":[{"id":"call_0123456789abcdef","type":"function","function":{"name":"f","arguments":"{}"}}]},
{"role":"tool","tool_call_id":"call_0123456789abcdef","content":"done"}]}`

func serveLocally(t *testing.T, handler http.HandlerFunc) (url string) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// privateGateway is as strict as Mistral, and also refuses two turns of one role in a row.
func privateGateway(t *testing.T, attempts *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		attempts.Add(1)
		assert.Equal(t, "/llm/v2/invoke", r.URL.Path)
		body, _ := io.ReadAll(r.Body)
		var request struct{ Messages []struct{ Role string } }
		assert.NoError(t, json.Unmarshal(body, &request))
		refused := providertest.Check("https://api.mistral.ai/v1/chat/completions", body) != nil // the URL only selects the checks
		for i := 1; i < len(request.Messages); i++ {
			refused = refused || request.Messages[i] == request.Messages[i-1]
		}
		if refused {
			w.WriteHeader(http.StatusBadRequest)
		}
		fmt.Fprint(w, "{}")
	}
}

func TestRoutesFromAFileAreAcceptedAtTheFirstAttempt(t *testing.T) {
	anthropic := providertest.NewServer()
	defer anthropic.Close()
	var attempts atomic.Int32
	t.Setenv("TURNWASH_CONFIG", write(t, fmt.Sprintf(`
routes:
  - prefix: /anthropic
    upstream: %s
    provider: anthropic
  - prefix: /acme
    upstream: %s
    recover: true
    always: [short-ids, alternate-roles]
`, anthropic.URL, serveLocally(t, privateGateway(t, &attempts)))))

	p := launchProxy(t, exitDone)
	assert.Regexp(t, "^200 ", p.post(t, "/anthropic/v1/messages", strings.NewReader(damagedRequest)))
	require.Len(t, anthropic.Requests(), 1)
	assert.Contains(t, string(anthropic.Requests()[0].Body), `"tool_use_id":"t1"`, "the other route's steps must not apply")
	assert.Equal(t, "200 {}", p.post(t, "/acme/llm/v2/invoke", strings.NewReader(quirkyRequest)))
	assert.EqualValues(t, 1, attempts.Load())

	for _, alone := range []string{"short-ids", "alternate-roles"} {
		p := launchProxy(t, exitDone, "--always", alone, "--attempts", "1")
		assert.Equal(t, "400 {}", p.post(t, "/acme/llm/v2/invoke", strings.NewReader(quirkyRequest)), alone)
	}
}

func TestTheLineFromLessonsPreventsTheRefusal(t *testing.T) {
	var attempts atomic.Int32
	file, lessons := "upstream: "+serveLocally(t, privateGateway(t, &attempts))+"\n", write(t, "")
	p := launchProxy(t, exitDone, "--config", write(t, file), "--recover", "--lessons", lessons)
	require.Equal(t, "200 {}", p.post(t, "/llm/v2/invoke", strings.NewReader(quirkyRequest)))
	require.Greater(t, attempts.Load(), int32(1))
	longer := strings.TrimSuffix(quirkyRequest, "]}") + `,{"role":"assistant","content":"a"},{"role":"user","content":"q"}]}`
	require.Equal(t, "200 {}", p.post(t, "/llm/v2/invoke", strings.NewReader(longer)))

	listed := turnwash(t, "", "lessons", lessons).stdout
	require.Contains(t, listed, "acme-large\nalways: [")
	_, line, _ := strings.Cut(listed, "acme-large\n")
	p = launchProxy(t, exitDone, "--config", write(t, file+line), "--attempts", "1")
	assert.Equal(t, "200 {}", p.post(t, "/llm/v2/invoke", strings.NewReader(quirkyRequest)))
}

func TestAHistoryOnAnUnknownPathIsRepaired(t *testing.T) {
	p := launchProxy(t, exitDone, "--upstream", serveLocally(t, echo))
	assert.Contains(t, p.post(t, "/serving-endpoints/m/invocations", strings.NewReader(damagedRequest)), `"tool_use_id":"t1"`)
	require.Len(t, p.log, 1)
	assert.Contains(t, <-p.log, "request repaired")
}

func TestAStatedAPILetsEmbeddingsAndUploadsPass(t *testing.T) {
	long := `{"model":"m","input":"` + strings.Repeat("long ", 100) + `"}`
	for _, c := range []struct{ failClosed, path, contentType, body string }{
		{"false", "/v1/files", "application/json", long},
		{"true", "/v1/files", "multipart/form-data; boundary=b", long},
		{"true", "/v1/embeddings", "application/json", long},
		{"true", "/embed", "application/json", `{"model":"m","input":"short"}`},
	} {
		p := launchProxy(t, exitDone, "--upstream", serveLocally(t, echo), "--api", "openai-completions", "--max-bytes", "100", "--fail-closed="+c.failClosed)
		assert.Equal(t, "200 "+c.path+"  "+c.body, p.post(t, c.path, strings.NewReader(c.body), "Content-Type", c.contentType))
	}
}

func TestTheListeningLineIsLoggedAtEveryLevel(t *testing.T) {
	p := startProxy(t, echo, "--log-level", "error") // startProxy fails without the "listening" line
	assert.Contains(t, p.post(t, "/v1/messages", strings.NewReader(damagedRequest)), `"tool_use_id":"t1"`)
	assert.Empty(t, p.log)

	p = startProxy(t, echo, "--log-level", "debug")
	p.post(t, "/v1/messages", strings.NewReader(soundRequest))
	require.Len(t, p.log, 1)
	assert.Contains(t, <-p.log, "level=DEBUG")
}

func TestAMisspeltVariableGetsAWarning(t *testing.T) {
	t.Setenv("TURNWASH_RECOVERY", "true")
	t.Setenv("TURNWASH_PORT", "8787")
	p := startProxy(t, echo)
	assert.Contains(t, <-p.log, "did you mean TURNWASH_RECOVER?")
	p.stop()
	assert.Contains(t, <-p.log, "shutting down")
}

// probe returns the status of a path of the admin listener.
func (p runningProxy) probe(t *testing.T, path string) int {
	t.Helper()
	resp, err := runningProxy{url: p.admin}.request(t, http.MethodGet, path, nil)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	return resp.StatusCode
}

// streamUntil sends one event at once, and another when the channel is closed.
func streamUntil(release <-chan struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintln(w, "data: first")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-release:
			fmt.Fprintln(w, "data: last")
		case <-r.Context().Done():
		}
	}
}

func TestProbesAnswerUntilTheDrainEnds(t *testing.T) {
	release := make(chan struct{})
	p := startProxy(t, streamUntil(release), "--admin", "127.0.0.1:0", "--drain-timeout", "1h")
	assert.Equal(t, http.StatusOK, p.probe(t, "/readyz"))
	resp, err := p.request(t, http.MethodPost, "/v1/messages", strings.NewReader(soundRequest))
	require.NoError(t, err)
	defer resp.Body.Close()

	p.stop()
	assert.Contains(t, <-p.log, "shutting down")
	assert.Equal(t, http.StatusServiceUnavailable, p.probe(t, "/readyz"))
	assert.Equal(t, http.StatusOK, p.probe(t, "/healthz"))
	close(release)
	events, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Equal(t, "data: first\ndata: last\n", string(events))
}

// The shutdown delay is longer than the test, so the proxy runs as a separate process that the test can kill.
func TestRequestsAreServedDuringTheDelay(t *testing.T) {
	if os.Getenv("TEST_PROXY_PROCESS") != "" {
		os.Exit(int(run(t.Context(), []string{"proxy"}, nil, io.Discard, os.Stderr)))
	}
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "TEST_PROXY_PROCESS=1", "TURNWASH_UPSTREAM="+serveLocally(t, echo),
		"TURNWASH_LISTEN=127.0.0.1:0", "TURNWASH_ADMIN=127.0.0.1:0", "TURNWASH_SHUTDOWN_DELAY=1h")
	stderr, err := child.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	t.Cleanup(func() { _ = child.Wait() })
	log := bufio.NewScanner(stderr)
	require.True(t, log.Scan())
	addresses := regexp.MustCompile(`http://[\d.:]+`).FindAllString(log.Text(), -1)
	require.Len(t, addresses, 2, log.Text())
	p := runningProxy{url: addresses[0], admin: addresses[1]}

	require.NoError(t, child.Process.Signal(syscall.SIGTERM))
	require.True(t, log.Scan())
	assert.Contains(t, log.Text(), "shutting down")
	assert.Equal(t, http.StatusServiceUnavailable, p.probe(t, "/readyz"))
	assert.Equal(t, http.StatusOK, p.probe(t, "/healthz"))
	assert.Equal(t, "200 /v1/messages  "+soundRequest, p.post(t, "/v1/messages", strings.NewReader(soundRequest)))
}

func TestAStreamThatIsCutFailsTheExit(t *testing.T) {
	p := launchProxy(t, exitCut, "--upstream", serveLocally(t, streamUntil(nil)), "--drain-timeout", "0")
	resp, err := p.request(t, http.MethodPost, "/v1/messages", strings.NewReader(soundRequest))
	require.NoError(t, err)
	defer resp.Body.Close()

	p.stop()
	_, err = io.ReadAll(resp.Body)
	require.Error(t, err, "the client must not take the stream for whole")
	assert.Contains(t, <-p.log, "shutting down")
	assert.Regexp(t, `cutting them off.*requests=1`, <-p.log)
}

func TestAWebSocketThatIsCutFailsTheExit(t *testing.T) {
	upstream := serveLocally(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if assert.NoError(t, err) {
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
			_, _ = io.Copy(io.Discard, conn)
		}
	})
	p := launchProxy(t, exitCut, "--upstream", upstream, "--drain-timeout", "0")
	resp, err := p.request(t, http.MethodGet, "/v1/realtime", nil, "Connection", "Upgrade", "Upgrade", "websocket")
	require.NoError(t, err)
	defer resp.Body.Close()
	require.Equal(t, http.StatusSwitchingProtocols, resp.StatusCode)

	p.stop()
	_, err = bufio.NewReader(resp.Body).ReadByte()
	assert.Error(t, err)
}
