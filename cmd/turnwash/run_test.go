//go:build unix

package main

import (
	"encoding/pem"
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

// TestMain lets the test binary stand in for an agent, which posts its argument to ANTHROPIC_BASE_URL.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "agent" {
		// No test may find the sessions of whoever runs it.
		for name := range strings.FieldsSeq(agentVariables) {
			_ = os.Unsetenv(name)
		}
		_, _ = os.Setenv("HOME", os.DevNull), os.Setenv("USERPROFILE", os.DevNull)
		os.Exit(m.Run())
	}
	resp, err := http.Post(os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", "application/json", strings.NewReader(os.Args[2]))
	if err != nil {
		os.Exit(1)
	}
	_, _ = io.Copy(os.Stdout, resp.Body)
	_ = resp.Body.Close()
}

// onLoopback gives the test a scratch home and folder, and points the upstreams of run at the handler, on loopback.
func onLoopback(t *testing.T, handler http.HandlerFunc) (host string) {
	t.Helper()
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	pointAt(t, upstream.URL+"/own")
	return upstream.Listener.Addr().String()
}

func pointAt(t *testing.T, url string) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" && name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	for _, name := range []string{"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "CODE_ASSIST_ENDPOINT"} {
		t.Setenv(name, url)
	}
	t.Setenv("HOME", t.TempDir())
	t.Chdir(t.TempDir())
}

func TestRunRepairsAndSumsUp(t *testing.T) {
	host := onLoopback(t, echo)
	got := turnwash(t, "", "run", "--", os.Args[0], "agent", damagedRequest)
	assert.Regexp(t, `(?s)^/own/v1/messages .*tool_result`, got.stdout)
	assert.Equal(t, outcome{exitDone, got.stdout, "turnwash: forwarding to " + host + "\nturnwash: 1 request, 1 repaired (pair-tool-calls 1)\n"}, got)
}

func TestRunForwardsInputSignalsAndStatus(t *testing.T) {
	onLoopback(t, echo)
	for script, want := range map[string]exitStatus{
		`read n; exit $n`: 7,
		`kill -KILL $$`:   137,
		`trap "exit 9" USR1; kill -USR1 $PPID; while :; do sleep 0.01; done`: 9,
	} {
		got := turnwash(t, "7\n", "run", "sh", "-c", script)
		assert.Equal(t, want, got.code, script)
		assert.Contains(t, got.stderr, "no request to a model")
	}
	assert.Equal(t, exitStatus(127), turnwash(t, "", "run", "no-such-agent").code)
}

func TestRunIsMinimalUnlessTold(t *testing.T) {
	onLoopback(t, echo)
	const twoPrompts = `{"model":"claude-sonnet-4-5","messages":[{"role":"user","content":"a"},{"role":"user","content":"b"}]}`
	assert.Contains(t, turnwash(t, "", "run", "--", os.Args[0], "agent", twoPrompts).stdout, twoPrompts)
	for _, flag := range []string{"--minimal=false", "--image-max-px=800"} {
		assert.Contains(t, turnwash(t, "", "run", flag, "--", os.Args[0], "agent", twoPrompts).stderr, "1 repaired", flag)
	}
}

func TestRunKeepsLessonsInTheCache(t *testing.T) {
	onLoopback(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"ts"`) {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = io.WriteString(w, "{}")
	})
	refused := strings.Replace(soundRequest, `"hi"`, `"hi","ts":1`, 1)
	assert.Contains(t, turnwash(t, "", "run", "--lessons=", "--", os.Args[0], "agent", refused).stderr, "recovered by")
	assert.Contains(t, turnwash(t, "", "lessons").stdout, "no lessons")
	assert.Equal(t, "0 lessons forgotten\n", turnwash(t, "", "lessons", "--forget-all").stdout)

	assert.Contains(t, turnwash(t, "", "run", "--", os.Args[0], "agent", refused).stderr, "recovered by")
	assert.Contains(t, turnwash(t, "", "run", "--", os.Args[0], "agent", refused).stderr, "retried: unknown 1;", "the suspected step comes first")
	assert.Contains(t, turnwash(t, "", "lessons").stdout, "known-members")
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(cache, "turnwash", "lessons.json"))
}

func TestRunLeavesAloneWhatItCannotWire(t *testing.T) {
	host := onLoopback(t, echo)
	claude := filepath.Join(t.TempDir(), "claude")
	require.NoError(t, os.WriteFile(claude, []byte("#!/bin/sh\necho $ANTHROPIC_BASE_URL $*; exit 3"), 0o700))
	got := turnwash(t, "", "run", claude, "--bg")
	assert.Equal(t, outcome{3, "http://" + host + "/own --bg\n", got.stderr}, got)
	assert.Regexp(t, `^turnwash: Claude Code runs without repairs: --bg .*turnwash heal.*\n$`, got.stderr)

	got = turnwash(t, "", "run", "--fail-closed", claude, "--bg")
	assert.Equal(t, outcome{exitUnusable, "", got.stderr}, got)
}

func TestRunStopsIfItKnowsNoUpstream(t *testing.T) {
	pointAt(t, "")
	got := turnwash(t, "", "run", "--", "echo", "started")
	assert.Equal(t, outcome{exitUnusable, "", got.stderr}, got)
	assert.Contains(t, got.stderr, "--provider")
	got = turnwash(t, "", "run", "--provider", "openai", "--", "sh", "-c", "echo $OPENAI_BASE_URL,$ANTHROPIC_BASE_URL")
	assert.Regexp(t, `^http://127.0.0.1:\d+/\w+,\n$`, got.stdout)
	assert.Contains(t, got.stderr, "forwarding to api.openai.com\n")
}

func TestRunTellsOfRequestsThatItWithheld(t *testing.T) {
	onLoopback(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was forwarded") })
	claude := filepath.Join(t.TempDir(), "claude")
	require.NoError(t, os.WriteFile(claude, []byte("#!/bin/sh\n'"+os.Args[0]+"' agent {}"), 0o700))
	got := turnwash(t, "", "run", claude)
	assert.Contains(t, got.stdout, "not forwarded")
	assert.Contains(t, got.stderr, "turnwash: 1 request not forwarded: it is from a program that inherited")
}

func TestRunTrustsTheAgentsCertificates(t *testing.T) {
	upstream := httptest.NewTLSServer(http.HandlerFunc(echo))
	t.Cleanup(upstream.Close)
	pointAt(t, upstream.URL)
	t.Setenv("NODE_EXTRA_CA_CERTS", write(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: upstream.Certificate().Raw}))))
	assert.Contains(t, turnwash(t, "", "run", "--", os.Args[0], "agent", soundRequest).stdout, soundRequest)
}
