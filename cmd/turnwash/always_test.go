package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/provider"
)

func TestAlwaysIsAFlagOfTheOfflineCommands(t *testing.T) {
	assert.Contains(t, turnwash(t, quirkyRequest, "fix").stdout, "call_0123456789abcdef")
	assert.Regexp(t, `"tool_call_id":"[[:alnum:]]{9}"`, turnwash(t, quirkyRequest, "fix", "--always", "short-ids").stdout)
	assert.Contains(t, turnwash(t, quirkyRequest, "check", "--always", "short-ids").stdout, "short-ids")
	assert.Contains(t, turnwash(t, "", "policy", "--provider", "openai", "--always", "short-ids").stdout, "short-ids")
}

func TestAlwaysLinesGatherTheStepsOfEachUpstreamAndModel(t *testing.T) {
	assert.Empty(t, alwaysLines([]provider.Lesson{{Host: "a", Exhausted: true}}))
	assert.Contains(t, alwaysLines([]provider.Lesson{
		{Host: "b", Model: "m", Steps: []string{"cut"}},
		{Host: "a", Model: "m", Steps: []string{"short-ids", "no-member"}},
		{Host: "a", Model: "n", Steps: []string{"no-system"}},
		{Host: "a", Model: "m", Steps: []string{"short-ids", "one-call"}},
	}), `
# a m
always: [one-call, short-ids]
# Leave to recovery: no-member.

# a n
always: [no-system]

# b m
# Leave to recovery: cut.
`)
}
