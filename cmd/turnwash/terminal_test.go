package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
)

func TestDiff(t *testing.T) {
	long := strings.Replace(damagedRequest, "well?", strings.Repeat("long ", 1000)+"\u202e", 1)
	got := turnwash(t, long, "fix", "--diff")
	assert.Regexp(t, `(?s)^--- <stdin>\n\+\+\+ .*\n@@ .*\n-  +"content": "long .*bytes.*\n\+  +"type": "tool_result"`, got.stdout)
	assert.Less(t, len(got.stdout), 1500)
	assert.NotContains(t, got.stdout, "\u202e")
	assert.Empty(t, turnwash(t, soundRequest, "fix", "--diff").stdout)
	assert.Contains(t, turnwash(t, sessionOf(`{"role":"user","content":" "}`, reply), "fix", "--diff").stdout, `+  "content": "[content omitted]"`)
}

func TestCheckTakesAFolderAndCapturedRequests(t *testing.T) {
	folder, damaged := t.TempDir(), strings.ReplaceAll(damagedRequest, "\n", "")
	for name, content := range map[string]string{
		"a.json":    soundRequest,
		"notes.txt": "no request",
		"sub/b.jsonl": "\ufeff\r\n" + soundRequest + "\r\n\r\n" + damaged + "\r\n" +
			`{"url":"https://api.minimax.io/anthropic/v1/messages","body":` + string(chain.Quote(damaged)) + "}\n{",
	} {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	got := turnwash(t, "", "check", folder)
	assert.Regexp(t, `^.*b.jsonl:4: message 1.*\n.*b.jsonl:5: message 1.*\n$`, got.stdout)
	assert.Regexp(t, `(?s)a.json: nothing.*b.jsonl:2: nothing.*b.jsonl:5: 1 change for minimax.*b.jsonl:6: byte 1`, got.stderr)
	assert.Equal(t, exitUnusable, got.code)
}

func TestASyntaxErrorHasALineAndColumn(t *testing.T) {
	assert.Contains(t, turnwash(t, "{\n \"é\": x}", "fix").stderr, "(line 2, column 7)")
}

func TestAMisspeltProviderGetsAWarning(t *testing.T) {
	assert.Contains(t, turnwash(t, soundRequest, "fix", "--provider", "opneai").stderr, "did you mean openai?")
	for _, name := range []string{"OpenAI", "together"} {
		assert.NotContains(t, turnwash(t, soundRequest, "fix", "--provider", name).stderr, "warning")
	}
}

func TestNamesStayText(t *testing.T) {
	forged := strings.Replace(damagedRequest, "4-6", `4-6\nforged: line\u009b\u202e`, 1)
	assert.Equal(t, 1, strings.Count(turnwash(t, forged, "check").stderr, "\n"))
	assert.Regexp(t, `^[ -~]*\n$`, turnwash(t, forged, "check", "--json").stdout)
}

func TestAFileOfNoKnownFormat(t *testing.T) {
	for _, command := range []string{"history", "repair", "check"} {
		got := turnwash(t, "", command, write(t, `{"a":1}`+"\n"+`{"b":2}`+"\n"))
		assert.Equal(t, exitUnusable, got.code, command)
		assert.Contains(t, got.stderr, "pi and OpenClaw, Claude Code, Codex", command)
	}
}

func TestReplayWarnsOfWhatItLeavesOut(t *testing.T) {
	got := turnwash(t, sessionOf(`{"role":"user","content":[{"type":"text","text":"hi"},{"type":"document"}]}`, reply), "replay", "--url", anthropicURL, "-")
	assert.Zero(t, got.code)
	assert.Contains(t, got.stderr, "warning: 1 part left out")
	got = turnwash(t, `{"model":"gpt-5","temperature":1,"messages":[{"role":"user","content":"hi"}]}`,
		"replay", "--url", anthropicURL, "--model", "claude-opus-4-6", "-")
	assert.Contains(t, got.stderr, `the member "temperature"`)
}
