package frameworktest

import (
	"context"
	"testing"

	"github.com/cloudwego/eino-ext/components/model/claude"
	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func einoCalls(ids ...string) *schema.Message {
	var calls []schema.ToolCall
	for _, id := range ids {
		calls = append(calls, schema.ToolCall{ID: id, Type: "function", Function: schema.FunctionCall{Name: toolName, Arguments: "{}"}})
	}
	return schema.AssistantMessage("", calls)
}

func askEino(ctx context.Context, s setup, chat model.BaseChatModel, history []*schema.Message) (string, error) {
	if !s.stream {
		reply, err := chat.Generate(ctx, history)
		if err != nil {
			return "", err
		}
		return reply.Content, nil
	}
	chunks, err := chat.Stream(ctx, history)
	if err != nil {
		return "", err
	}
	reply, err := schema.ConcatMessageStream(chunks)
	if err != nil {
		return "", err
	}
	return reply.Content, nil
}

func askEinoClaude(ctx context.Context, s setup, history ...*schema.Message) (string, error) {
	chat, err := claude.NewChatModel(ctx, &claude.Config{
		BaseURL: &s.baseURL, APIKey: dummyKey, Model: claudeModel, MaxTokens: 1024, HTTPClient: s.httpClient,
	})
	if err != nil {
		return "", err
	}
	return askEino(ctx, s, chat, history)
}

func sendEinoClaude(ctx context.Context, s setup) (string, error) {
	return askEinoClaude(ctx, s, schema.UserMessage(question), einoCalls(callID), schema.UserMessage(followUp))
}

func sendEinoOpenAI(ctx context.Context, s setup) (string, error) {
	chat, err := openai.NewChatModel(ctx, &openai.ChatModelConfig{
		BaseURL: s.baseURL + "/v1", APIKey: dummyKey, Model: gptModel, HTTPClient: s.httpClient,
	})
	if err != nil {
		return "", err
	}
	return askEino(ctx, s, chat, []*schema.Message{schema.UserMessage(question), einoCalls(callID), schema.UserMessage(followUp)})
}

// The Claude model sends an empty tool message as a user's blank text, without the
// call's id. Nothing in the request says that the tool ran.
func TestEinoClaudeSendsAnEmptyResultAsBlankText(t *testing.T) {
	for _, test := range []struct {
		name           string
		history        []*schema.Message
		sent, repaired []string
	}{
		{
			name:     "one call",
			history:  []*schema.Message{schema.UserMessage(question), einoCalls("a"), schema.ToolMessage("", "a")},
			sent:     []string{"assistant: call a", "user: "},
			repaired: []string{"assistant: call a", "user: error a (" + missingResult + ") | [content omitted]"},
		},
		{
			name:     "one of two calls",
			history:  []*schema.Message{schema.UserMessage(question), einoCalls("a", "b"), schema.ToolMessage("", "a"), schema.ToolMessage("socks", "b")},
			sent:     []string{"assistant: call a | call b", "user: ", "user: result b (socks)"},
			repaired: []string{"assistant: call a | call b", "user: error a (" + missingResult + ") | result b (socks) | [content omitted]"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			fake, s := newFake(t)
			_, err := askEinoClaude(t.Context(), s, test.history...)
			require.ErrorContains(t, err, "400")
			assert.Equal(t, test.sent, anthropicHistory(t, fake)[1:])

			_, err = askEinoClaude(t.Context(), s.withTurnwash(), test.history...)
			require.NoError(t, err)
			assert.Equal(t, test.repaired, anthropicHistory(t, fake)[1:])
		})
	}
}

func TestEinoClaudeKeepsAResultThatHasText(t *testing.T) {
	fake, s := newFake(t)
	_, err := askEinoClaude(t.Context(), s.withTurnwash(), schema.UserMessage(question), einoCalls("a"), schema.ToolMessage("(no output)", "a"))
	require.NoError(t, err)
	assert.Equal(t, []string{"assistant: call a", "user: result a ((no output))"}, anthropicHistory(t, fake)[1:])
}
