package sdktest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

// carry converts one SDK's request to the target's API, and decodes it into another SDK's type.
func carry[Request any](t *testing.T, from json.Marshaler, target provider.Target, opts ...provider.Option) (request Request) {
	t.Helper()
	body, err := from.MarshalJSON()
	require.NoError(t, err)
	body, _, err = provider.Replay(t.Context(), nil, bytes.NewReader(body), target, provider.Continuation{}, opts...)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(body, &request))
	return request
}

func TestAToolLoopGoesOnWithAnotherProviderAfterEachOutage(t *testing.T) {
	server := providertest.NewServer()
	defer server.Close()
	calls := func(path string) providertest.Answer {
		return providertest.Answer{Calls: []providertest.Call{{Name: "read", Arguments: `{"path":"` + path + `"}`}}}
	}
	outage := providertest.Answer{Refusal: &providertest.Refusal{Status: http.StatusServiceUnavailable, Message: "down"}}
	server.Script(calls("first.txt"), outage, calls("second.txt"), outage, providertest.Answer{Text: "all read"})

	claude := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithAPIKey(dummyKey), option.WithBaseURL(server.URL), option.WithMaxRetries(0))
	schema := anthropic.ToolInputSchemaParam{Properties: json.RawMessage(`{"path":{"type":"string"}}`)}
	first := anthropic.MessageNewParams{
		Model: "claude-3-7-sonnet", MaxTokens: 2048, Thinking: anthropic.ThinkingConfigParamOfEnabled(1024),
		System:   []anthropic.TextBlockParam{{Text: "Be brief."}},
		Tools:    []anthropic.ToolUnionParam{anthropic.ToolUnionParamOfTool(schema, "read")},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question))},
	}
	message, err := claude.Messages.New(t.Context(), first)
	require.NoError(t, err)
	result := anthropic.NewToolResultBlock(message.Content[len(message.Content)-1].ID, "first result", false)
	first.Messages = append(first.Messages, message.ToParam(), anthropic.NewUserMessage(result))
	_, err = claude.Messages.New(t.Context(), first)
	require.ErrorContains(t, err, "503")

	gpt := plainOpenAI(setup{baseURL: server.URL})
	second := carry[openai.ChatCompletionNewParams](t, first, provider.Target{Provider: "openai", API: provider.ChatCompletions, Model: "gpt-5"})
	completion, err := gpt.Chat.Completions.New(t.Context(), second)
	require.NoError(t, err)
	reply := completion.Choices[0].Message
	second.Messages = append(second.Messages, reply.ToParam(), openai.ToolMessage("second result", reply.ToolCalls[0].ID))
	_, err = gpt.Chat.Completions.New(t.Context(), second)
	require.ErrorContains(t, err, "503")

	const model = "gemini-3-pro-preview"
	gemini, err := genai.NewClient(t.Context(), &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: dummyKey, HTTPOptions: genai.HTTPOptions{BaseURL: server.URL},
		HTTPClient: &http.Client{Transport: provider.NewTransport(nil, provider.WithTarget(provider.Target{Provider: "google"}))},
	})
	require.NoError(t, err)
	// The SDK cannot decode the dummy signature, so its transport adds that.
	third := carry[struct {
		Contents          []*genai.Content
		SystemInstruction *genai.Content
		Tools             []*genai.Tool
	}](t, second, provider.Target{Provider: "google", Model: model}, provider.Without("dummy-signature"))
	config := &genai.GenerateContentConfig{SystemInstruction: third.SystemInstruction, Tools: third.Tools}
	response, err := gemini.Models.GenerateContent(t.Context(), model, third.Contents, config)
	require.NoError(t, err)
	assert.Equal(t, "all read", response.Text())

	requests := server.Requests()
	require.Len(t, requests, 5)
	last := string(requests[4].Body)
	for _, kept := range []string{"Be brief.", question, "first.txt", "first result", "second.txt", "second result", `"path":{"type":"string"}`} {
		assert.Contains(t, last, kept)
	}
	assert.Equal(t, 2, strings.Count(last, `"functionResponse"`))
}
