package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExplain(t *testing.T) {
	long := strings.Replace(soundRequest, "hi", strings.Repeat("word ", 9000), 1)
	extra := strings.Replace(soundRequest, `"hi"`, `"hi","ts":1`, 1)
	const usersInARow = `{"model":"gpt-4.1","messages":[{"role":"user","content":"a"},{"role":"user","content":"b"},` +
		`{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"f","arguments":"{}"}}]}]}`
	for _, c := range []struct {
		request, failure, want string
		code                   exitStatus
	}{
		{damagedRequest, "messages.1: `tool_use` ids were found without `tool_result` blocks", `pairing.*message 1 .*with no flag.*pair-tool-calls`, exitDone},
		{extra, `{"error":{"message":"messages.0.ts: Extra inputs are not permitted"}}`, `unknown member.*message 0 .*no flag`, exitDone},
		{long, "\ufeffAPI Error: 413 Prompt is too long\r\n", `too many tokens \(status 413\).*names none.*--fit`, exitDone},
		{usersInARow, "two user messages in a row are not allowed", `order of roles.*no flag.*change:  alternate-roles; only the provider`, exitDone},
		{damagedRequest, "Improperly formed request", `unknown.*it would try, with no flag`, exitDone},
		{damagedRequest, `{"error":{"code":"bio_policy","message":"messages.0: no"}}`, `moderation.*mended:  no`, exitFound},
		{damagedRequest, "Error code: 429 - slow down", `rate limit.*mended:  no`, exitFound},
	} {
		got := turnwash(t, c.failure, "explain", write(t, c.request), "-")
		assert.Regexp(t, "(?s)"+c.want, got.stdout)
		assert.Equal(t, c.code, got.code, got.stderr)
	}
	assert.Contains(t, turnwash(t, "slow down", "explain", "--json", "--status", "429", write(t, soundRequest), "-").stdout, `"kind":"rate limit"`)
	assert.Equal(t, exitUnusable, turnwash(t, "{", "explain", "-", write(t, "error")).code)
}

func TestBudgetFlags(t *testing.T) {
	long := strings.Replace(soundRequest, "hi", strings.Repeat("word ", 9000), 1)
	got := turnwash(t, long, "fix", "--budget-tokens", "1000")
	assert.Less(t, len(got.stdout), 4100)
	assert.Regexp(t, `fit-tokens 1\); \d+ bytes cut`, got.stderr)

	got = turnwash(t, long, "check", "--budget-bytes", "1000")
	assert.Equal(t, exitFound, got.code)
	assert.Contains(t, got.stdout, "larger than the limit of 1000 bytes")
}
