package sdktest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/turnwash/turnwash/provider"
)

func sendGoOpenAI(ctx context.Context, s setup) (string, error) {
	config := openai.DefaultConfig(dummyKey)
	config.BaseURL = s.baseURL + "/v1"
	if s.turnwash {
		config.HTTPClient = &http.Client{Transport: provider.NewTransport(nil, s.options...)}
	}
	sdk := openai.NewClientWithConfig(config)

	call := openai.ToolCall{ID: callID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: toolName, Arguments: "{}"}}
	request := openai.ChatCompletionRequest{Model: "gpt-4o", Messages: []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleUser, Content: question},
		{Role: openai.ChatMessageRoleAssistant, ToolCalls: []openai.ToolCall{call}},
		{Role: openai.ChatMessageRoleUser, Content: followUp},
	}}
	if !s.stream {
		completion, err := sdk.CreateChatCompletion(ctx, request)
		if err != nil {
			return "", err
		}
		return completion.Choices[0].Message.Content, nil
	}
	stream, err := sdk.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	var reply strings.Builder
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return reply.String(), nil
		}
		if err != nil {
			return "", err
		}
		reply.WriteString(chunk.Choices[0].Delta.Content)
	}
}
