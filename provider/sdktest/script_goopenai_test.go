package sdktest

import (
	"context"
	"errors"
	"io"
	"testing"

	openai "github.com/sashabaranov/go-openai"

	"github.com/turnwash/turnwash/provider/providertest"
)

func goOpenAILoop(_ *testing.T, s setup) loopStep {
	config := openai.DefaultConfig(dummyKey)
	config.BaseURL = s.baseURL + "/v1"
	sdk := openai.NewClientWithConfig(config)
	request := openai.ChatCompletionRequest{Model: "gpt-4o", Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleUser, Content: question}}}
	ask := func(ctx context.Context) (message openai.ChatCompletionMessage, _ error) {
		if !s.stream {
			completion, err := sdk.CreateChatCompletion(ctx, request)
			if err != nil {
				return message, err
			}
			return completion.Choices[0].Message, nil
		}
		stream, err := sdk.CreateChatCompletionStream(ctx, request)
		if err != nil {
			return message, err
		}
		defer stream.Close()
		for {
			chunk, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				return message, nil
			}
			if err != nil {
				return message, err
			}
			delta := chunk.Choices[0].Delta
			message.Role += delta.Role
			message.Content += delta.Content
			for _, call := range delta.ToolCalls {
				if call.ID != "" {
					message.ToolCalls = append(message.ToolCalls, call)
				} else {
					message.ToolCalls[*call.Index].Function.Arguments += call.Function.Arguments
				}
			}
		}
	}
	return func(ctx context.Context) (got providertest.Answer, _ error) {
		message, err := ask(ctx)
		if err != nil {
			return got, err
		}
		got.Text = message.Content
		request.Messages = append(request.Messages, message)
		for _, call := range message.ToolCalls {
			got.Calls = append(got.Calls, providertest.Call{Name: call.Function.Name, Arguments: call.Function.Arguments})
			result := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, ToolCallID: call.ID, Content: loopResult}
			request.Messages = append(request.Messages, result)
		}
		return got, nil
	}
}
