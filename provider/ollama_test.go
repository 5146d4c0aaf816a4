package provider_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// startOllama runs the program that TURNWASH_OLLAMA names, offline on loopback, with
// the weights of TURNWASH_GGUF as the model "qwen3.5". It returns the base URL.
func startOllama(t *testing.T) string {
	t.Helper()
	program, weightsPath := os.Getenv("TURNWASH_OLLAMA"), os.Getenv("TURNWASH_GGUF")
	if program == "" || weightsPath == "" {
		t.Skip("set TURNWASH_OLLAMA and TURNWASH_GGUF to test against a real Ollama")
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())
	server := exec.CommandContext(t.Context(), program, "serve")
	server.Env = []string{"HOME=" + t.TempDir(), "OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1"}
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) } // an interrupt lets Ollama stop its child process
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	require.Eventually(t, func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	}, time.Minute, 20*time.Millisecond)

	weights, err := os.ReadFile(weightsPath)
	require.NoError(t, err)
	base, digest := "http://"+address, fmt.Sprintf("sha256:%x", sha256.Sum256(weights))
	postTo(t, http.DefaultClient, base+"/api/blobs/"+digest, string(weights))
	status, text := postTo(t, http.DefaultClient, base+"/api/create",
		`{"model":"qwen3.5","files":{"m.gguf":"`+digest+`"},"renderer":"qwen3.5","parser":"qwen3.5","stream":false,"parameters":{"num_ctx":65536}}`)
	require.Equal(t, http.StatusOK, status, text)
	return base
}

func postTo(t *testing.T, client *http.Client, url, body string) (status int, text string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	resp, err := client.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return resp.StatusCode, string(data)
}

func TestARealOllamaTakesWhatWeSend(t *testing.T) {
	url := startOllama(t) + "/api/chat"
	washed := &http.Client{Transport: provider.NewTransport(nil)}
	const settings = `"stream":false,"_debug_render_only":true,`
	calling := func(arguments string) string {
		return ask + `,{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":` + arguments + `}}]}`
	}
	for name, c := range map[string]struct {
		messages string
		refused  bool
	}{
		"sound":                 {calling(`{"k":"MARK"}`) + `,{"role":"tool","content":"1"}`, false},
		"a lost result":         {calling(`{"k":"MARK"}`) + "," + ask, false},
		"an orphan":             {ask + `,{"role":"tool","tool_name":"f","content":"MARK"}`, false},
		"a developer":           {`{"role":"developer","content":"MARK"},` + ask, false},
		"no role":               {ask + `,{"content":"MARK"}`, false},
		"string arguments":      {calling(`"{\"k\":\"MARK\"}"`) + `,{"role":"tool","content":"1"}`, true},
		"cut-off arguments":     {calling(`"{\"k\":\"MARK"`) + `,{"role":"tool","content":"1"}`, true},
		"a result of JSON":      {calling(`{}`) + `,{"role":"tool","content":{"k":"MARK"}}`, true},
		"a list of parts":       {`{"role":"user","content":[{"type":"text","text":"q"},{"type":"text","text":"MARK"}]}`, true},
		"an image that is none": {`{"role":"user","content":"MARK","images":["/home/me/a.png"]}`, true},
	} {
		body := chatWith("qwen3.5", settings, c.messages)
		status, text := postTo(t, http.DefaultClient, url, body)
		assert.Equal(t, c.refused, status != http.StatusOK, "%s, as it is: %s", name, text)
		status, text = postTo(t, washed, url, body)
		assert.Equal(t, http.StatusOK, status, "%s: %s", name, text)
		assert.Contains(t, text, "MARK", "%s is not in the prompt", name)
	}

	stored, err := os.ReadFile("../testdata/session.jsonl")
	require.NoError(t, err)
	body, _, err := provider.Replay(t.Context(), nil, bytes.NewReader(stored), provider.Target{API: provider.OllamaChat},
		provider.Continuation{Into: []byte(chatWith("qwen3.5", settings, "")), Prompt: "MARK"})
	require.NoError(t, err)
	status, text := postTo(t, http.DefaultClient, url, string(body))
	assert.Equal(t, http.StatusOK, status, text)
	assert.Contains(t, text, "MARK")
}
