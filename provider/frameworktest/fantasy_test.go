package frameworktest

import (
	"context"
	"strings"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/openai"
)

func sendFantasy(ctx context.Context, s setup, p fantasy.Provider, modelID string) (string, error) {
	model, err := p.LanguageModel(ctx, modelID)
	if err != nil {
		return "", err
	}
	call := fantasy.Call{Prompt: fantasy.Prompt{
		fantasy.NewUserMessage(question),
		{Role: fantasy.MessageRoleAssistant, Content: []fantasy.MessagePart{fantasy.ToolCallPart{ToolCallID: callID, ToolName: toolName, Input: "{}"}}},
		fantasy.NewUserMessage(followUp),
	}}
	if !s.stream {
		reply, err := model.Generate(ctx, call)
		if err != nil {
			return "", err
		}
		return reply.Content.Text(), nil
	}
	parts, err := model.Stream(ctx, call)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for part := range parts {
		if part.Error != nil {
			return "", part.Error
		}
		if part.Type == fantasy.StreamPartTypeTextDelta {
			text.WriteString(part.Delta)
		}
	}
	return text.String(), nil
}

func sendFantasyAnthropic(ctx context.Context, s setup) (string, error) {
	p, err := anthropic.New(anthropic.WithBaseURL(s.baseURL), anthropic.WithAPIKey(dummyKey), anthropic.WithHTTPClient(s.httpClient))
	if err != nil {
		return "", err
	}
	return sendFantasy(ctx, s, p, claudeModel)
}

func sendFantasyOpenAI(ctx context.Context, s setup, opts ...openai.Option) (string, error) {
	p, err := openai.New(append(opts, openai.WithBaseURL(s.baseURL+"/v1"), openai.WithAPIKey(dummyKey), openai.WithHTTPClient(s.httpClient))...)
	if err != nil {
		return "", err
	}
	return sendFantasy(ctx, s, p, gptModel)
}

func sendFantasyChat(ctx context.Context, s setup) (string, error) {
	return sendFantasyOpenAI(ctx, s)
}

func sendFantasyResponses(ctx context.Context, s setup) (string, error) {
	return sendFantasyOpenAI(ctx, s, openai.WithUseResponsesAPI())
}
