package sdktest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/turnwash/turnwash/provider"
)

func openAIOptions(s setup) []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(s.baseURL + "/v1"), option.WithAPIKey(dummyKey)}
	if s.turnwash {
		options = append(options, option.WithMiddleware(provider.Middleware(s.options...)))
	}
	return options
}

// withMessage adds the server's message, which the SDK leaves out of the error's text.
func withMessage(err error) error {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return fmt.Errorf("%w: %s", err, refusal.Message)
	}
	return err
}

func sendOpenAIChat(ctx context.Context, s setup) (string, error) {
	sdk := openai.NewClient(openAIOptions(s)...)
	call := openai.ChatCompletionMessageFunctionToolCallParam{
		ID:       callID,
		Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: toolName, Arguments: "{}"},
	}
	params := openai.ChatCompletionNewParams{Model: "gpt-5", Messages: []openai.ChatCompletionMessageParamUnion{
		openai.UserMessage(question),
		{OfAssistant: &openai.ChatCompletionAssistantMessageParam{ToolCalls: []openai.ChatCompletionMessageToolCallUnionParam{{OfFunction: &call}}}},
		openai.UserMessage(followUp),
	}}
	if !s.stream {
		completion, err := sdk.Chat.Completions.New(ctx, params)
		if err != nil {
			return "", withMessage(err)
		}
		return completion.Choices[0].Message.Content, nil
	}
	stream := sdk.Chat.Completions.NewStreaming(ctx, params)
	defer stream.Close()
	var reply strings.Builder
	for stream.Next() {
		reply.WriteString(stream.Current().Choices[0].Delta.Content)
	}
	return reply.String(), withMessage(stream.Err())
}

func sendOpenAIResponses(ctx context.Context, s setup) (string, error) {
	sdk := openai.NewClient(openAIOptions(s)...)
	params := responses.ResponseNewParams{Model: "gpt-5", Input: responses.ResponseNewParamsInputUnion{OfInputItemList: responses.ResponseInputParam{
		responses.ResponseInputItemParamOfMessage(question, responses.EasyInputMessageRoleUser),
		responses.ResponseInputItemParamOfFunctionCall("{}", callID, toolName),
		responses.ResponseInputItemParamOfMessage(followUp, responses.EasyInputMessageRoleUser),
	}}}
	if !s.stream {
		response, err := sdk.Responses.New(ctx, params)
		if err != nil {
			return "", withMessage(err)
		}
		return response.OutputText(), nil
	}
	stream := sdk.Responses.NewStreaming(ctx, params)
	defer stream.Close()
	var reply strings.Builder
	for stream.Next() {
		reply.WriteString(stream.Current().Delta)
	}
	return reply.String(), withMessage(stream.Err())
}
