package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBatches(t *testing.T) {
	const (
		orphan = `{"model":"gpt-5","messages":[{"role":"user","content":"hi"},{"role":"tool","tool_call_id":"c","content":"x"}]}`
		line   = `{"custom_id":"b","method":"POST","url":"/v1/chat/completions","body":` + orphan + "}\r\n"
		embed  = `{"custom_id":"e","method":"POST","url":"/v1/embeddings","body":{"input":["a"]}}` + "\r\n"
		torn   = `{"custom_id":"t","body":{` + "\r\n"
	)
	document := `{"requests":[{"custom_id":"a","params":` + soundRequest + `},{"custom_id":"b","params":` + damagedRequest + `}]}`
	lateID := `{"body":` + strings.Replace(orphan, "hi", strings.Repeat("hi", 64<<10), 1) + `,"custom_id":"late","url":"/v1/chat/completions"}`
	for _, c := range []struct {
		args, stdin    string
		code           exitStatus
		stdout, stderr string // patterns
	}{
		{"fix", document, 0, `(?s)^{"requests":.*"tool_use_id":"t1".*}]}$`, `^<stdin>: \d changes? for anthropic`},
		{"fix --diff --url " + anthropicURL + "/batches", document, 0, `(?m)^\+ +"tool_use_id": "t1"`, `pair-tool-calls 1`},
		{"check", document, 1, `^<stdin>: custom_id "b", message 1, block 0: pair-tool-calls: .*\[fault\]`, `^[^\n]*\n$`},
		{"check --json", document, 1, `^.*"changes":\[\].*"customId":"a".*\n.*"customId":"b".*"index":1.*\n$`, `pair-tool-calls 1`},
		{"check --json", document[:90], 2, `"error":`, `byte 90: malformed JSON`},
		{"fix --max-bytes 99", document, 2, `^$`, `limit of 99 .*--max-bytes`},
		{"fix", "\ufeff" + torn + "\r\n" + line + embed, 0, `^{"custom_id":"t","body":{\r\n\r\n.*"role":"user".*"role":"user".*\r\n.*\["a"\]}}\r\n$`,
			`line 1, custom_id "t" passes untouched: byte 25`},
		{"fix --diff", embed + line, 0, `(?m)^- +"role": "tool"`, `for openai`},
		{"check", embed, 0, `^$`, `^<stdin>: nothing to change`},
		{"check", embed + line, 1, `^<stdin>:2: custom_id "b", message 1`, `for openai`},
		{"check", line + torn, 2, `^<stdin>:1: custom_id "b"`, `line 2, custom_id "t" passes untouched`},
		{"check", lateID, 1, `^<stdin>:1: custom_id "late"`, `for openai`},
		{"check", strings.Replace(lateID, "custom_id", "note", 1), 1, `^<stdin>: message 1`, `change`},
	} {
		got := turnwash(t, c.stdin, strings.Fields(c.args)...)
		assert.Equal(t, c.code, got.code, "%s: %s", c.args, got.stderr)
		assert.Regexp(t, c.stdout, got.stdout, c.args)
		assert.Regexp(t, c.stderr, got.stderr, c.args)
	}

	report := write(t, "")
	turnwash(t, line+torn, "fix", "--report", report)
	assert.Regexp(t, `"customId":"b".*"skippedEntries":\[{"index":1,"line":2,"offset":\d+,"customId":"t","skipped":"byte`, read(t, report))
}
