package fuzz

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// targets has every row of the matrix.
var targets = []provider.Target{
	{Provider: "anthropic", API: provider.AnthropicMessages, Model: "claude-sonnet-4-6"},
	{Provider: "anthropic", API: provider.AnthropicMessages, Model: "claude-sonnet-4-20250514"},
	{Provider: "minimax", API: provider.AnthropicMessages, Model: "MiniMax-M2.5"},
	{Provider: "amazon-bedrock", API: provider.Converse, Model: "us.anthropic.claude-sonnet-4-6"},
	{Provider: "amazon-bedrock", API: provider.Converse, Model: "us.meta.llama4-maverick"},
	{Provider: "openai", API: provider.ChatCompletions, Model: "gpt-4.1"},
	{Provider: "mistral", API: provider.ChatCompletions, Model: "mistral-large-latest"},
	{Provider: "moonshot", API: provider.ChatCompletions, Model: "kimi-k2.6"},
	{Provider: "openrouter", API: provider.ChatCompletions, Model: "google/gemini-3-pro-preview"},
	{Provider: "openrouter", API: provider.ChatCompletions, Model: "anthropic/claude-sonnet-4.6"},
	{Provider: "vllm", API: provider.ChatCompletions, Model: "google/gemma-3-27b-it"},
	{Provider: "openai", API: provider.Responses, Model: "gpt-5.2"},
	{Provider: "openai-codex", API: provider.CodexResponses, Model: "gpt-5.5"},
	{Provider: "google", API: provider.Gemini, Model: "gemini-3-pro-preview"},
	{Provider: "google-vertex", API: provider.Gemini, Model: "gemini-3.8-flash"},
	{Provider: "google-antigravity", API: provider.Gemini, Model: "claude-sonnet-4-5-thinking"},
}

func targetAt(i uint8) provider.Target { return targets[int(i)%len(targets)] }

// eachCase visits the sample requests that are small enough to mutate quickly.
func eachCase(tb testing.TB, visit func(body []byte, api provider.API)) {
	tb.Helper()
	paths, err := filepath.Glob("../testdata/cases/*.json")
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	for _, path := range paths {
		var sample struct {
			URL  string
			Body json.RawMessage
		}
		require.NoError(tb, json.Unmarshal(readFile(tb, path), &sample))
		u, err := url.Parse(sample.URL)
		require.NoError(tb, err)
		if compact, err := json.Marshal(sample.Body); err == nil && len(compact) < 2000 {
			target, _ := provider.Detect(u)
			visit(compact, target.API)
		}
	}
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return data
}
