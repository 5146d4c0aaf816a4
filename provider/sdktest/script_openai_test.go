package sdktest

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/provider/providertest"
)

func plainOpenAI(s setup) openai.Client {
	return openai.NewClient(option.WithBaseURL(s.baseURL+"/v1"), option.WithAPIKey(dummyKey), option.WithMaxRetries(0))
}

func chatLoop(_ *testing.T, s setup) loopStep {
	sdk := plainOpenAI(s)
	params := openai.ChatCompletionNewParams{Model: "gpt-5", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(question)}}
	ask := func(ctx context.Context) (*openai.ChatCompletion, error) {
		if !s.stream {
			return sdk.Chat.Completions.New(ctx, params)
		}
		stream := sdk.Chat.Completions.NewStreaming(ctx, params)
		defer stream.Close()
		var whole openai.ChatCompletionAccumulator
		for stream.Next() {
			if !whole.AddChunk(stream.Current()) {
				return nil, errors.New("the chunk does not fit the stream")
			}
		}
		return &whole.ChatCompletion, stream.Err()
	}
	return func(ctx context.Context) (got providertest.Answer, _ error) {
		completion, err := ask(ctx)
		if err != nil {
			return got, withMessage(err)
		}
		message := completion.Choices[0].Message
		got.Text = message.Content
		params.Messages = append(params.Messages, message.ToParam())
		if completion.Choices[0].FinishReason != "tool_calls" {
			return got, nil
		}
		for _, call := range message.ToolCalls {
			got.Calls = append(got.Calls, providertest.Call{Name: call.Function.Name, Arguments: call.Function.Arguments})
			params.Messages = append(params.Messages, openai.ToolMessage(loopResult, call.ID))
		}
		return got, nil
	}
}

func responsesLoop(t *testing.T, s setup) loopStep {
	sdk := plainOpenAI(s)
	input := responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage(question, responses.EasyInputMessageRoleUser)}
	ask := func(ctx context.Context) (*responses.Response, error) {
		params := responses.ResponseNewParams{Model: "gpt-5", Input: responses.ResponseNewParamsInputUnion{OfInputItemList: input}}
		if !s.stream {
			return sdk.Responses.New(ctx, params)
		}
		stream := sdk.Responses.NewStreaming(ctx, params)
		defer stream.Close()
		var response responses.Response
		deltas := map[string]string{}
		for stream.Next() {
			event := stream.Current()
			deltas[event.ItemID] += event.Delta
			response = event.Response
		}
		for _, item := range response.Output {
			if item.Type == "function_call" {
				assert.Equal(t, item.AsFunctionCall().Arguments, deltas[item.ID])
			} else {
				assert.Equal(t, response.OutputText(), deltas[item.ID])
			}
		}
		return &response, stream.Err()
	}
	add := func(item json.RawMessage) {
		input = append(input, param.Override[responses.ResponseInputItemUnionParam](item))
	}
	return func(ctx context.Context) (got providertest.Answer, _ error) {
		response, err := ask(ctx)
		if err != nil {
			return got, withMessage(err)
		}
		got.Text = response.OutputText()
		for _, item := range response.Output {
			add(json.RawMessage(item.RawJSON()))
			if item.Type == "function_call" {
				call := item.AsFunctionCall()
				got.Calls = append(got.Calls, providertest.Call{Name: call.Name, Arguments: call.Arguments})
				add(json.RawMessage(`{"type":"function_call_output","call_id":"` + call.CallID + `","output":"` + loopResult + `"}`))
			}
		}
		return got, nil
	}
}
