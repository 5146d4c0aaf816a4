package fuzz

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

const (
	bedrock = "https://bedrock-runtime.us-east-1.amazonaws.com/model/"
	vertex  = "https://aiplatform.googleapis.com/v1/projects/p/locations/global/publishers/google/models/"
)

// routes has an endpoint and a model for each kind of target. The URLs are never contacted.
var routes = []route{
	{"https://api.anthropic.com/v1/messages", "claude-sonnet-4-6"},
	{"https://api.anthropic.com/v1/messages", "claude-opus-5"},
	{"https://api.anthropic.com/v1/messages", "claude-sonnet-4-20250514"},
	{"https://api.minimax.io/anthropic/v1/messages", "MiniMax-M2.5"},
	{bedrock + "us.anthropic.claude-sonnet-4-6/converse", ""},
	{bedrock + "us.meta.llama4-maverick/converse", ""},
	{"https://api.openai.com/v1/chat/completions", "gpt-4.1"},
	{"https://api.mistral.ai/v1/chat/completions", "mistral-large-latest"},
	{"https://api.moonshot.ai/v1/chat/completions", "kimi-k2.6"},
	{"https://api.deepseek.com/chat/completions", "deepseek-v4-pro"},
	{"https://openrouter.ai/api/v1/chat/completions", "google/gemini-3-pro-preview"},
	{"https://openrouter.ai/api/v1/chat/completions", "anthropic/claude-sonnet-4.6"},
	{"http://gpu.local:8000/v1/chat/completions", "google/gemma-3-27b-it"},
	{"http://gpu.local:8000/v1/chat/completions", "Llama-3.1-8B-Instruct"},
	{"http://localhost:8080/v1/chat/completions", "Ministral-3-14B"},
	{"http://localhost:8080/v1/responses", "gpt-oss-20b"},
	{"http://localhost:11434/api/chat", "qwen3.5:9b"},
	{"https://api.openai.com/v1/responses", "gpt-5.2"},
	{"https://chatgpt.com/backend-api/codex/responses", "gpt-5.5"},
	{"https://generativelanguage.googleapis.com/v1beta/models/gemini-3-pro-preview:generateContent", ""},
	{vertex + "gemini-3.8-flash:generateContent", ""},
	{"https://cloudcode-pa.googleapis.com/v1internal:generateContent", "claude-sonnet-4-5-thinking"},
	{"https://generativelanguage.googleapis.com/v1beta/interactions", "gemini-3.8-flash"},
	{"https://generativelanguage.googleapis.com/v1beta/interactions:createPerUserQuota", "gemini-2.5-pro"},
}

type route struct{ url, model string }

func (r route) target() provider.Target {
	u, _ := url.Parse(r.url)
	target, _ := provider.Detect(u)
	target.Model = cmp.Or(target.Model, r.model)
	return target
}

// check returns the error with which the route's fake provider refuses a body. It skips
// llama-server, which has no fake and would be judged by OpenAI's.
func (r route) check(body []byte) error {
	if r.target().Provider == "llama.cpp" {
		return nil
	}
	return providertest.Check(r.url, body)
}

func targetAt(i uint8) provider.Target { return routes[int(i)%len(routes)].target() }

// eachCase visits the sample requests.
func eachCase(tb testing.TB, visit func(body []byte, r route)) {
	tb.Helper()
	paths, err := filepath.Glob("../testdata/cases/*.json")
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	for _, path := range paths {
		var sample struct {
			URL  string
			Body json.RawMessage
			Text string `json:"body_text"`
		}
		require.NoError(tb, json.Unmarshal(readFile(tb, path), &sample))
		body := bytes.NewBufferString(sample.Text)
		if sample.Text == "" {
			require.NoError(tb, json.Compact(body, sample.Body))
		}
		visit(body.Bytes(), route{url: sample.URL})
	}
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return data
}
