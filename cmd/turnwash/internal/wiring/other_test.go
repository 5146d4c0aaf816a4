//go:build unix

package wiring

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyExportedVariablesAreReplaced(t *testing.T) {
	w := scenario{
		command: "python", env: "OPENAI_API_KEY=k ANTHROPIC_API_KEY=k ANTHROPIC_BASE_URL= OPENAI_API_BASE=https://old/v1 AZURE_OPENAI_ENDPOINT=https://az",
		providers: []string{"openai"}, want: "old az",
	}.check(t)
	assert.Equal(t, []string{
		"OPENAI_API_BASE=" + proxyURL + "/openai_api_base", "AZURE_OPENAI_ENDPOINT=" + proxyURL + "/azure_openai_endpoint", noBackground + "=1",
	}, w.Env)
	assert.Equal(t, "https://old/v1/responses", w.send(proxyURL+"/openai_api_base/responses", bearer("any")))

	w = scenario{command: "python", env: "OPENAI_BASE_URL=https://new OPENAI_API_BASE=https://old", want: "new old"}.check(t)
	assert.Equal(t, "https://new/responses", w.send(proxyURL+"/openai_base_url/responses"))
	assert.Equal(t, "https://old/responses", w.send(proxyURL+"/openai_api_base/responses"))
}

func TestANamedProviderGetsOnlyTheCommandsKey(t *testing.T) {
	const anthropic, google = proxyURL + "/anthropic_base_url", proxyURL + "/google_gemini_base_url"
	w := scenario{
		command: "python", env: "ANTHROPIC_API_KEY=k", providers: []string{"anthropic", "google"},
		want: anthropicHost + " generativelanguage.googleapis.com",
	}.check(t)
	assert.Contains(t, w.send(anthropic+"/v1/messages", "X-Api-Key: other"), "export ANTHROPIC_BASE_URL")
	assert.Contains(t, w.send(anthropic+"/v1/messages"), "export ANTHROPIC_BASE_URL")
	for _, path := range []string{"/v1/messages", "/messages"} {
		assert.Equal(t, anthropicBase+"/v1/messages", w.send(anthropic+path, "X-Api-Key: k"))
	}
	assert.True(t, strings.HasPrefix(w.send(google+"/v1?key=first"), "https://"))
	assert.Contains(t, w.send(google+"/v1", "X-Goog-Api-Key: second"), "lacks the command's key")
}

func TestACommandWithNoKnownUpstreamIsNotStarted(t *testing.T) {
	for want, s := range map[string]scenario{
		"export its base URL":                             {command: "sh", env: "OPENAI_API_KEY=k", files: files{"work/app/.env": "OPENAI_BASE_URL=https://a"}},
		"or give --provider":                              {command: "sh", env: "ANTHROPIC_BASE_URL="},
		"ANTHROPIC_BASE_URL must be an http or https URL": {command: "sh", env: "ANTHROPIC_BASE_URL=SECRET"},
		"--provider must be anthropic, openai or google":  {command: "sh", providers: []string{"mistral"}},
		"--provider is not for Codex":                     {command: "codex", providers: []string{"openai"}},
	} {
		_, err := Wire(s.launch(t), proxyURL)
		require.ErrorContains(t, err, want)
	}
}
