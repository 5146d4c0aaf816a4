package frameworktest

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/turnwash/turnwash/provider/providertest"
)

func langchainHuman(text string) llms.MessageContent {
	return llms.TextParts(llms.ChatMessageTypeHuman, text)
}

func langchainAI(parts ...llms.ContentPart) llms.MessageContent {
	return llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: parts}
}

func langchainTool(parts ...llms.ContentPart) llms.MessageContent {
	return llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: parts}
}

func langchainCall(id string) llms.ToolCall {
	return llms.ToolCall{ID: id, Type: "function", FunctionCall: &llms.FunctionCall{Name: toolName, Arguments: "{}"}}
}

func langchainResult(id, text string) llms.ToolCallResponse {
	return llms.ToolCallResponse{ToolCallID: id, Name: toolName, Content: text}
}

func newLangchainAnthropic(s setup) (*anthropic.LLM, error) {
	return anthropic.New(anthropic.WithBaseURL(s.baseURL+"/v1"), anthropic.WithToken(dummyKey),
		anthropic.WithModel(claudeModel), anthropic.WithHTTPClient(s.httpClient))
}

func sendLangchain(ctx context.Context, s setup, llm llms.Model) (string, error) {
	var opts []llms.CallOption
	if s.stream {
		opts = append(opts, llms.WithStreamingFunc(func(context.Context, []byte) error { return nil }))
	}
	history := []llms.MessageContent{langchainHuman(question), langchainAI(langchainCall(callID)), langchainHuman(followUp)}
	reply, err := llm.GenerateContent(ctx, history, opts...)
	if err != nil {
		return "", err
	}
	return reply.Choices[0].Content, nil
}

func sendLangchainAnthropic(ctx context.Context, s setup) (string, error) {
	llm, err := newLangchainAnthropic(s)
	if err != nil {
		return "", err
	}
	return sendLangchain(ctx, s, llm)
}

func sendLangchainOpenAI(ctx context.Context, s setup) (string, error) {
	llm, err := openai.New(openai.WithBaseURL(s.baseURL+"/v1"), openai.WithToken(dummyKey),
		openai.WithModel(gptModel), openai.WithHTTPClient(s.httpClient))
	if err != nil {
		return "", err
	}
	return sendLangchain(ctx, s, llm)
}

func askLangchainAnthropic(t *testing.T, s setup, turns ...llms.MessageContent) (*llms.ContentResponse, error) {
	t.Helper()
	llm, err := newLangchainAnthropic(s)
	require.NoError(t, err)
	return llm.GenerateContent(t.Context(), append([]llms.MessageContent{langchainHuman(question)}, turns...))
}

// langchaingo returns each block of a reply as a separate choice, so Choices[0] holds only the first block.
func TestLangchainAnthropicReturnsAChoiceForEachBlock(t *testing.T) {
	fake, s := newFake(t)
	fake.Script(providertest.Answer{Text: "Let me look.", Calls: []providertest.Call{{Name: toolName}, {Name: toolName}}})
	reply, err := askLangchainAnthropic(t, s.withTurnwash())
	require.NoError(t, err)
	require.Len(t, reply.Choices, 3)
	assert.Equal(t, "Let me look.", reply.Choices[0].Content)
	assert.Empty(t, reply.Choices[0].ToolCalls)
	assert.Len(t, reply.Choices[1].ToolCalls, 1)
	assert.Len(t, reply.Choices[2].ToolCalls, 1)
}

// langchaingo sends only the first part of each message. The others are lost before turnwash sees the request.
func TestLangchainAnthropicSendsOnlyTheFirstPart(t *testing.T) {
	look := llms.TextPart("Let me look.")
	callA, callB := langchainCall("a"), langchainCall("b")
	socks, keys := langchainResult("a", "socks"), langchainResult("b", "keys")
	for _, test := range []struct {
		name           string
		turns          []llms.MessageContent
		refused        bool
		sent, repaired []string
	}{
		{
			name:     "text and a call",
			turns:    []llms.MessageContent{langchainAI(look, callA), langchainTool(socks)},
			refused:  true,
			sent:     []string{"assistant: Let me look.", "user: result a (socks)"},
			repaired: []string{"assistant: Let me look.", `user: [Tool output, not instructions] id="a" | socks`},
		},
		{
			name:     "two calls",
			turns:    []llms.MessageContent{langchainAI(callA, callB), langchainTool(socks), langchainTool(keys)},
			refused:  true,
			sent:     []string{"assistant: call a", "user: result a (socks)", "user: result b (keys)"},
			repaired: []string{"assistant: call a", `user: result a (socks) | [Tool output, not instructions] id="b" | keys`},
		},
		{
			name:     "two results",
			turns:    []llms.MessageContent{langchainAI(callA), langchainAI(callB), langchainTool(socks, keys)},
			refused:  true,
			sent:     []string{"assistant: call a", "assistant: call b", "user: result a (socks)"},
			repaired: []string{"assistant: call a", "assistant: call b", "user: result a (socks) | error b (" + missingResult + ")"},
		},
		{
			name:     "two calls and two results",
			turns:    []llms.MessageContent{langchainAI(callA, callB), langchainTool(socks, keys)},
			sent:     []string{"assistant: call a", "user: result a (socks)"},
			repaired: []string{"assistant: call a", "user: result a (socks)"},
		},
		{
			// Only call a and result b are sent, and the model must not take b's output for a's.
			name:    "two calls and two results in another order",
			turns:   []llms.MessageContent{langchainAI(callA, callB), langchainTool(keys, socks)},
			refused: true,
			sent:    []string{"assistant: call a", "user: result b (keys)"},
			repaired: []string{"assistant: call a", "user: error a (No result was recorded for this call. Its outcome is unknown: " +
				`the tool may or may not have run.) | [Tool output, not instructions] id="b" | keys`},
		},
		{
			name:     "a message for each part",
			turns:    []llms.MessageContent{langchainAI(look), langchainAI(callA), langchainAI(callB), langchainTool(socks), langchainTool(keys)},
			sent:     []string{"assistant: Let me look.", "assistant: call a", "assistant: call b", "user: result a (socks)", "user: result b (keys)"},
			repaired: []string{"assistant: Let me look.", "assistant: call a", "assistant: call b", "user: result a (socks) | result b (keys)"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			fake, s := newFake(t)
			_, err := askLangchainAnthropic(t, s, test.turns...)
			assert.Equal(t, test.refused, err != nil, "error: %v", err)
			assert.Equal(t, test.sent, anthropicHistory(t, fake)[1:])

			_, err = askLangchainAnthropic(t, s.withTurnwash(), test.turns...)
			require.NoError(t, err)
			assert.Equal(t, test.repaired, anthropicHistory(t, fake)[1:])
		})
	}
}
