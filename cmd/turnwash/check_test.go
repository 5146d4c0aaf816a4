package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckTellsFaultsFromTidying(t *testing.T) {
	const untidy = `{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":"a"},{"role":"user","content":"b"}]}`
	for _, c := range []struct {
		body, line, summary, json string
		status, minimalStatus     exitStatus
	}{
		{damagedRequest, " [fault]\n", "; 1 for faults that it would refuse, 0 for tidying", `"found":"fault"`, 1, 1},
		{untidy, " [tidying]\n", "; only tidying, no fault", `"found":"tidying"`, 1, 0},
		{`{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":"a"}]}`, "", "nothing to change", `"found":"nothing"`, 0, 0},
	} {
		check := func(flags ...string) outcome {
			return turnwash(t, c.body, append([]string{"check", "--provider", "anthropic"}, flags...)...)
		}
		text := check()
		assert.Contains(t, text.stdout, c.line)
		assert.Contains(t, text.stderr, c.summary)
		assert.Equal(t, c.status, text.code)
		assert.Contains(t, check("--json").stdout, c.json)
		assert.Equal(t, c.minimalStatus, check("--minimal").code)
	}
	assert.Contains(t, turnwash(t, "", "check", "--help").stdout, "check --minimal requests/")
}
