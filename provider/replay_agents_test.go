package provider_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

func TestAnyAgentsSessionGoesOnWithAnyAPI(t *testing.T) {
	for name, author := range map[string]provider.Target{"claude-code": toClaude, "codex": toGPT} {
		stored, err := os.ReadFile("../testdata/" + name + ".jsonl")
		require.NoError(t, err)
		for _, target := range replayTargets {
			t.Run(name+" to "+string(target.API), func(t *testing.T) {
				body := replay(t, string(stored), target, provider.Continuation{Prompt: "Why?"})
				assertInOrder(t, body, "Compare the two logs.", "a.log", "b.log", "all well", "disk full", "The second has an error.", "Why?")
				assert.Equal(t, strings.HasSuffix(target.Model, author.Model), strings.Contains(body, "c2VhbGVk"), "reasoning goes to its model alone")
			})
		}
	}
}

func TestReplayUsesTheStoredPromptAndTools(t *testing.T) {
	stored := storedSession(`"role":"system","content":"Be brief.","toolsAdded":[{"name":"stored_tool","description":"d","parameters":{"type":"object"}}]`,
		`"role":"user","content":"question"`)
	for _, target := range replayTargets {
		body := replay(t, stored, target, provider.Continuation{})
		assert.Equal(t, 1, strings.Count(body, "Be brief."), body)
		assert.Equal(t, 1, strings.Count(body, "stored_tool"), body)
	}

	body := replay(t, stored, toClaude, provider.Continuation{Into: []byte(`{"system":"Be long."}`)})
	assert.NotContains(t, body, "Be brief.")
	assert.Contains(t, body, "stored_tool")
	body = replay(t, stored, toClaude, provider.Continuation{Into: []byte(`{"tools":[{"name":"own","input_schema":{"type":"object"}}]}`)})
	assert.Contains(t, body, "Be brief.")
	assert.NotContains(t, body, "stored_tool")
}
