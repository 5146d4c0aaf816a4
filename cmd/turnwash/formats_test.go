package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSessionsOfGeminiCLIAndOpencode(t *testing.T) {
	for _, name := range []string{"gemini-cli.jsonl", "gemini-cli.json", "opencode.json"} {
		t.Run(name, func(t *testing.T) {
			path := "../../testdata/" + name
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Contains(t, turnwash(t, "", "check", path).stderr, "nothing to change")
			assert.Contains(t, turnwash(t, string(content), "check").stderr, "nothing to change")
			assert.Contains(t, turnwash(t, "", "history", path).stdout, "A blue logo.")
			assert.Contains(t, turnwash(t, "", "fix", path).stdout, `"role":"toolResult"`)
			replayed := turnwash(t, "", "replay", "--url", "https://api.openai.com/v1/responses", "--model", "gpt-5.2", path)
			assert.Contains(t, replayed.stdout, "data:image/png;base64,")
			assert.Contains(t, turnwash(t, "", "repair", "--dry-run", path).stderr, "turnwash heal")
		})
	}
}

func TestARequestWithMembersOfASession(t *testing.T) {
	request := `{"info":{"id":"1"},"model":"gpt-4o","messages":[{"role":"user","content":"ses_1"}]}`
	assert.Equal(t, request, turnwash(t, request, "fix", "--api", "openai-completions").stdout)
}
