package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	soundRequest   = `{"model":"claude-sonnet-4-6","max_tokens":9,"messages":[{"role":"user","content":"hi"}]}`
	damagedRequest = `{"model":"claude-sonnet-4-6","max_tokens":9,"messages":[{"role":"user","content":"hi"},
{"role":"assistant","content":[{"type":"tool_use","id":"t1","name":"f","input":{}}]},
{"role":"user","content":"well?"}]}`
	question = `{"role":"user","content":"hi","timestamp":60000}`
	reply    = `{"role":"assistant","provider":"anthropic","api":"anthropic-messages","model":"claude-sonnet-4-6","content":[{"type":"text","text":"hello"}]}`
	// This URL is never contacted: it only selects a target.
	anthropicURL = "https://api.anthropic.com/v1/messages"
)

var soundSession = sessionOf(question, reply)

func sessionOf(messages ...string) string {
	file, parent := `{"type":"session","version":3,"id":"s"}`+"\n", "null"
	for i, message := range messages {
		file += fmt.Sprintf(`{"type":"message","id":"%d","parentId":%s,"message":%s}`+"\n", i, parent, message)
		parent = fmt.Sprintf(`"%d"`, i)
	}
	return file
}

type outcome struct {
	code           exitStatus
	stdout, stderr string
}

func turnwash(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestCommands(t *testing.T) {
	into := write(t, `{"system":"Be brief."}`)
	for _, c := range []struct {
		args, stdin    string
		code           exitStatus
		stdout, stderr string // patterns
	}{
		{"--help", "", 0, `(?s)Exit status.*check.*fix.*history.*policy.*proxy.*repair.*replay`, `^$`},
		{"repair --help", "", 0, `(?s)Examples:.*--keep-backup`, `^$`},
		{"--version", "", 0, `^turnwash version \S+\n$`, `^$`},
		{"fix", damagedRequest, 0, `"tool_use_id":"t1"`, `^<stdin>: \d changes? for anthropic .*pair-tool-calls 1`},
		{"fix --without pair-tool-calls -", damagedRequest, 0, `"well\?"}]}$`, `nothing to change`},
		{"fix", soundSession, 0, `^{"role":"user".*\n{"role":"assistant".*\n$`, `nothing to change for anthropic`},
		{"check", soundRequest, 0, `^$`, `nothing to change`},
		{"check", damagedRequest, 1, `^<stdin>: .*message 1.*pair-tool-calls`, `pair-tool-calls 1`},
		{"check --json", damagedRequest, 1, `^{"file":.*"rule":"pair-tool-calls".*}\n$`, `pair-tool-calls 1`},
		{"check", soundSession + `{"type":"mess`, 1, `line 4.*not valid JSON`, `1 change`},
		{"policy --provider mistral", "", 0, `(?s)^Requests for mistral.*pair-tool-calls.*Sessions for`, `^$`},
		{"replay --url " + anthropicURL + " --prompt Why? --into " + into + " -", soundSession, 0, `Be brief.*"hi".*"hello".*Why\?`, `claude-sonnet-4-6`},
		{"replay --provider google --model gemini-2.5-pro -", soundSession, 0, `^{"contents":.*"hello".*"role":"user"`, `gemini-2.5-pro`},
	} {
		t.Run(strings.ReplaceAll(c.args, into, "FILE"), func(t *testing.T) {
			got := turnwash(t, c.stdin, strings.Fields(c.args)...)
			assert.Equal(t, c.code, got.code)
			assert.Regexp(t, c.stdout, got.stdout)
			assert.Regexp(t, c.stderr, got.stderr)
		})
	}
}

func TestUnusableInputAndArguments(t *testing.T) {
	for _, c := range []struct{ args, input, problem string }{
		{"fix FILE", `{"messages":[}`, `input: byte 13: malformed JSON`},
		{"check FILE", soundRequest[:40], `byte 40`},
		{"fix FILE", strings.Replace(soundRequest, "hi", `\q`, 1), `byte 83`},
		{"fix FILE", "", `empty`},
		{"fix FILE", "plain words", `byte 0`},
		{"fix FILE", `{"prompt":"hi"}`, `byte 0: unknown format`},
		{"fix --max-bytes 50 FILE", soundRequest, `limit of 50 .*--max-bytes`},
		{"fix --max-bytes 50 FILE", soundSession, `line 2.*--max-bytes`},
		{"fix --max-bytes 50", soundSession, `line 2.*--max-bytes`},
		{"repair --max-bytes 50 FILE", soundSession, `line 2.*--max-bytes`},
		{"fix FILE", `{"type":"message"}`, `line 1: no session header`},
		{"repair FILE", soundRequest, `line 1: no session header`},
		{"history FILE", "", `empty`},
		{"fix FILE.missing", "", `input.missing`},
		{"fix --report FILE FILE", soundRequest, `names the input`},
		{"fix --api smoke FILE", soundRequest, `no codec .*anthropic-messages`},
		{"fix --url example.com/?key=SECRET FILE", soundRequest, `--url must be an http or https URL\n$`},
		{"fix --without typo", "", `no rule "typo"`},
		{"check --always short-id", "", `no step "short-id"; the nearest is short-ids`},
		{"fix --always cut", "", `cut needs a refusal`},
		{"fix --max-bytes 0", "", `--max-bytes must be`},
		{"fix --typo", "", `turnwash fix --help`},
		{"typo", "", `unknown command`},
		{"policy", "", `needs a target`},
		{"replay FILE", soundSession, `needs a target`},
		{"replay --provider openai FILE", soundSession, `give --model`},
		{"replay --provider anthropic --into - FILE", soundSession, `<stdin>: byte \d+`},
		{"proxy --config https://example.com/?key=SECRET", "", `--config must be a file, and not a URL\n$`},
		{"proxy --config FILE.missing", "", `--config: .*input.missing`},
		{"proxy --route /a https://ada:SECRET@example.com", "", `a URL must follow --upstream, or the = in --route PREFIX=URL\n$`},
		{"proxy --upstream https://ada:SEC/RET@example.com", "", `--upstream must be an http or https URL\n$`},
		{"proxy", "", `--upstream must be`},
	} {
		t.Run(c.args, func(t *testing.T) {
			path, args := write(t, c.input), strings.Fields(c.args)
			for i := range args {
				args[i] = strings.Replace(args[i], "FILE", path, 1)
			}
			got := turnwash(t, c.input, args...)
			assert.Equal(t, exitUnusable, got.code)
			assert.Empty(t, got.stdout)
			assert.Regexp(t, "^turnwash: .*"+c.problem, got.stderr)
			assert.Equal(t, c.input, read(t, path))
		})
	}
}

func TestCheckGoesOnAfterAnUnusableFile(t *testing.T) {
	got := turnwash(t, "", "check", write(t, "{"), write(t, damagedRequest))
	assert.Equal(t, exitUnusable, got.code)
	assert.Contains(t, got.stdout, "pair-tool-calls")
}

func TestFixWritesAReport(t *testing.T) {
	path := write(t, "")
	fixed := turnwash(t, damagedRequest, "fix", "--report", path).stdout
	var report struct{ Changes []struct{ Rule string } }
	require.NoError(t, json.Unmarshal([]byte(read(t, path)), &report))
	assert.Contains(t, report.Changes, struct{ Rule string }{"pair-tool-calls"})
	assert.Equal(t, fixed, turnwash(t, fixed, "fix").stdout)
}

func TestHowAFileWasSavedDoesNotMatter(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"BOM":               func(s string) string { return "\ufeff" + s },
		"CRLF":              strings.NewReplacer("\n", "\r\n").Replace,
		"blank lines":       func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "\n \n") },
		"no last line feed": strings.TrimSpace,
	} {
		t.Run(name, func(t *testing.T) {
			for _, args := range [][]string{{"fix"}, {"history"}, {"replay", "--url", anthropicURL}} {
				want := turnwash(t, soundSession, append(args, "-")...)
				require.Contains(t, want.stdout, "hello")
				assert.Equal(t, want, turnwash(t, save(soundSession), append(args, "-")...))
				assert.Equal(t, want.stdout, turnwash(t, "", append(args, write(t, save(soundSession)))...).stdout)
			}
			path := write(t, save(soundSession))
			assert.Zero(t, turnwash(t, "", "repair", path).code)
			assert.Equal(t, strings.TrimPrefix(save(soundSession), "\ufeff"), read(t, path), "pi refuses a byte order mark")
			assert.JSONEq(t, turnwash(t, damagedRequest, "fix").stdout, turnwash(t, "", "fix", write(t, save(damagedRequest))).stdout)
		})
	}
}

func TestRepair(t *testing.T) {
	const torn = `{"type":"mess`
	path := write(t, soundSession+torn)
	dry := turnwash(t, "", "repair", "--dry-run", path)
	assert.Equal(t, exitDone, dry.code)
	assert.Contains(t, dry.stdout, "line 4")
	assert.Contains(t, dry.stderr, "would make 1 change; nothing was written")
	assert.Equal(t, soundSession+torn, read(t, path))

	got := turnwash(t, "", "repair", "--keep-backup", path+".missing", path)
	assert.Equal(t, exitUnusable, got.code)
	assert.Equal(t, dry.stdout, got.stdout)
	assert.Regexp(t, `(?s)missing.*repaired, 1 change.*input\.dropped.*input\.bak-`, got.stderr)
	assert.Equal(t, soundSession, read(t, path))
	assert.Equal(t, torn+"\n", read(t, path+".dropped")) //nolint:testifylint // the bytes must be equal, and not only the JSON
	assert.Equal(t, outcome{stderr: path + ": sound\n"}, turnwash(t, "", "repair", path))
}

func TestHistory(t *testing.T) {
	stored := sessionOf(
		`{"role":"user","content":"hi\n<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nprivate","timestamp":60000}`,
		`{"role":"custom","display":false,"content":"private"}`,
		`{"role":"assistant","model":"m","content":[{"type":"thinking","thinking":"hm"},{"type":"toolCall","id":"a","name":"seq","arguments":{"n":8}}]}`,
		`{"role":"toolResult","toolCallId":"a","toolName":"seq","isError":true,"content":[{"type":"text","text":"1\n2\n3\n4\n5\n6\n7\n8"}]}`,
		`{"role":"bashExecution","command":"ls","output":"a.go"}`,
	)
	assert.Equal(t, outcome{stdout: `User · 1970-01-01 00:01 UTC
    hi

Assistant m
    (thinking) hm
    → seq {"n":8}

Result of seq (failed)
    1
    2
    3
    4
    5
    6
    … 2 more lines

Shell
    $ ls
    a.go
`}, turnwash(t, stored, "history", "-"))
	assert.Contains(t, turnwash(t, stored, "history", "--full", "-").stdout, "    7\n    8\n")
	assert.NotContains(t, turnwash(t, stored, "history", "--json", "-").stdout, "private")
	assert.Contains(t, turnwash(t, stored+"{", "history", "-").stderr, "line 7")
}

func TestATranscriptCannotDriveTheTerminal(t *testing.T) {
	const text = `"x\u001b[2J\u0007\r\b` + "\u009b\u202e\x7f\x9b" + `\nUser"`
	stored := strings.ReplaceAll(sessionOf(
		`{"role":"user","content":[{"type":"text","text":@},{"type":@},{"type":"image","mimeType":@}]}`,
		`{"role":"assistant","api":"anthropic-messages","model":@,"errorMessage":@,`+
			`"content":[{"type":"thinking","thinking":@},{"type":"toolCall","id":@,"name":@,"arguments":{@:@}}]}`,
		`{"role":"toolResult","toolName":@,"content":@}`, `{"role":@,"summary":@,"command":@,"output":@}`,
	), "@", text)
	for _, args := range [][]string{{"history"}, {"history", "--json"}, {"check"}} {
		got := turnwash(t, stored, append(args, "-")...)
		require.NotEmpty(t, got.stdout, got.stderr)
		shown := got.stdout + got.stderr
		assert.False(t, strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }), "%q", shown)
		assert.NotContains(t, shown, "\x9b")
		assert.NotContains(t, got.stdout, "\nUser", "text poses as a turn")
	}
}
