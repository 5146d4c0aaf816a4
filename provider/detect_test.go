package provider_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

func TestDetect(t *testing.T) {
	const (
		messages, chat, responses = provider.AnthropicMessages, provider.ChatCompletions, provider.Responses
		vertex                    = "/v1/projects/p/locations/l/publishers/"
		cloudflare                = "gateway.ai.cloudflare.com/v1/account/gateway/"
		bedrock                   = "bedrock-runtime.us-east-1.amazonaws.com/model/"
	)
	for _, c := range []struct {
		url, provider string
		api           provider.API
		model         string
	}{
		{"api.anthropic.com/v1/messages?beta=true", "anthropic", messages, ""},
		{"API.Anthropic.com.:443/v1/messages/count_tokens", "anthropic", messages, ""},
		{"api.anthropic.com/v1/messages/batches", "anthropic", messages, ""},
		{"aws-external-anthropic.us-east-1.api.aws/v1/messages", "anthropic", messages, ""},
		{"bedrock-mantle.us-east-1.api.aws/anthropic/v1/messages", "amazon-bedrock", messages, ""},
		{"r.services.ai.azure.com/anthropic/v1/messages", "azure-ai", messages, ""},
		{"api.minimaxi.com/anthropic/v1/messages", "minimax", messages, ""},
		{"us-east5-aiplatform.googleapis.com" + vertex + "anthropic/models/claude-x@2025:1:streamRawPredict", "anthropic-vertex", messages, "claude-x@2025:1"},
		{"aiplatform.eu.rep.googleapis.com" + vertex + "google/models/gemini-3-pro:generateContent", "google-vertex", provider.Gemini, "gemini-3-pro"},
		{"aiplatform.googleapis.com" + vertex + "mistralai/models/codestral-2:rawPredict", "google-vertex", chat, "codestral-2"},
		{"generativelanguage.googleapis.com/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse", "google", provider.Gemini, "gemini-2.5-pro"},
		{"generativelanguage.googleapis.com/v1beta/openai/chat/completions", "google", chat, ""},
		{"generativelanguage.googleapis.com/v1beta/interactions", "google", provider.GeminiInteractions, ""},
		{"generativelanguage.googleapis.com/v1beta/interactions:createPerUserQuota", "google", provider.GeminiInteractions, ""},
		{"generativelanguage.googleapis.com/v1beta/interactions/v1_a/cancel", "google", "", ""},
		{"cloudcode-pa.googleapis.com/v1internal:generateContent", "google-gemini-cli", provider.Gemini, ""},
		{"daily-cloudcode-pa.sandbox.googleapis.com/v1internal:streamGenerateContent", "google-antigravity", provider.Gemini, ""},
		{bedrock + "us.anthropic.claude-sonnet-4-5-v1%3A0/invoke", "amazon-bedrock", messages, "us.anthropic.claude-sonnet-4-5-v1:0"},
		{bedrock + "meta.llama3/invoke", "amazon-bedrock", "", ""},
		{bedrock + "arn%3Aaws%3Abedrock%3Aus%3A1%3Aprofile%2Fx/converse-stream", "amazon-bedrock", provider.Converse, "arn:aws:bedrock:us:1:profile/x"},
		{cloudflare + "anthropic/v1/messages", "cloudflare-ai-gateway", messages, ""},
		{cloudflare + "aws-bedrock/bedrock-runtime/us-east-1/model/nova/converse", "amazon-bedrock", provider.Converse, "nova"},
		{cloudflare + "mistral/v1/chat/completions", "mistral", chat, ""},
		{"r.openai.azure.com/openai/deployments/my-gpt/chat/completions?api-version=1", "azure-openai", chat, "my-gpt"},
		{"api.openai.com/v1/responses/compact", "openai", responses, ""},
		{"api.openai.com/v1/threads/t/messages", "openai", "", ""},
		{"api.openai.com/v1/completions", "openai", "", ""},
		{"chatgpt.com/backend-api/codex/responses", "openai-codex", provider.CodexResponses, ""},
		{"openrouter.ai/api/v1/chat/completions/", "openrouter", chat, ""},
		{"localhost:11434/v1/chat/completions", "ollama", chat, ""},
		{"[::1]:8000/v1/chat/completions", "vllm", chat, ""},
		{"localhost:8080/v1/messages", "llama.cpp", messages, ""},
		{"localhost:11434/api/chat", "ollama", provider.OllamaChat, ""},
		{"api.openai.com/v1/responses/input_tokens", "openai", responses, ""},
		{"generativelanguage.googleapis.com/v1beta/models/gemini-3-pro:countTokens", "google", provider.Gemini, "gemini-3-pro"},
		{"bedrock-runtime.cn-north-1.amazonaws.com.cn/model/nova/count-tokens", "amazon-bedrock", provider.Converse, "nova"},
		{"api.mistral.ai/v1/agents/completions", "mistral", chat, ""},
		{"claude.googleapis.com/v1alpha/projects/p/invoke/v1/messages", "anthropic", messages, ""},
		{"r.openai.azure.us/openai/v1/responses", "azure-openai", responses, ""},
		{"api.z.ai/api/paas/v4/chat/completions", "zai", chat, ""},
		{"dashscope-intl.aliyuncs.com/compatible-mode/v1/chat/completions", "dashscope", chat, ""},
		{"api.business.githubcopilot.com/responses", "github-copilot", responses, ""},
		{"gpu.local:5000/v1/chat/completions", "local", chat, ""},
		{"api.openai.com.example.com/v1/responses", "", responses, ""},
		{"notmistral.ai/api.mistral.ai/chat/completions", "", chat, ""},
	} {
		u, err := url.Parse("https://" + c.url)
		require.NoError(t, err)
		target, known := provider.Detect(u)
		assert.Equal(t, provider.Target{Provider: c.provider, API: c.api, Model: c.model}, target, c.url)
		assert.Equal(t, c.api != "", known, c.url)
	}
}

func TestABodyTellsItsTarget(t *testing.T) {
	for body, want := range map[string]provider.Target{
		`{"model":"claude-opus-5","messages":[]}`:        {Provider: "anthropic", API: provider.AnthropicMessages, Model: "claude-opus-5"},
		`{"model":"gpt-5","input":"hi"}`:                 {Provider: "openai", API: provider.Responses, Model: "gpt-5"},
		`{"model":"x","messages":[{"tool_calls":null}]}`: {API: provider.ChatCompletions, Model: "x"},
		`{"messages":[],"inferenceConfig":{}}`:           {API: provider.Converse},
		`{"input":[{"type":"user_input"}]}`:              {API: provider.GeminiInteractions},
		`{"input":"hi","previous_interaction_id":"a"}`:   {API: provider.GeminiInteractions},
		`{"contents":[],"system_instruction":{}}`:        {API: provider.Gemini},
		`{"request":{"contents":[]}}`:                    {API: provider.Gemini},
	} {
		_, report, err := provider.Sanitize(t.Context(), nil, []byte(body), provider.Target{})
		require.NoError(t, err, body)
		assert.Equal(t, want, report.Target, body)
	}
	_, _, err := provider.Sanitize(t.Context(), nil, []byte(`{"model":"x","messages":[]}`), provider.Target{})
	var ambiguous *provider.TargetError
	require.ErrorAs(t, err, &ambiguous)
}

func TestAToolsSchemaDoesNotTellTheFormat(t *testing.T) {
	body := `{"model":"gpt-4.1","tools":[{"type":"function","function":{"name":"upload","parameters":{"properties":{"media_type":{},"toolUse":{}}}}}],` +
		`"messages":[{"role":"user","content":"\"tool_use\""}]}`
	_, report, err := provider.Sanitize(t.Context(), nil, []byte(body), provider.Target{})
	require.NoError(t, err)
	assert.Equal(t, provider.ChatCompletions, report.Target.API)
}
