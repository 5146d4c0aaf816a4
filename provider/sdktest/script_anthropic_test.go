package sdktest

import (
	"context"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/turnwash/turnwash/provider/providertest"
)

func anthropicLoop(_ *testing.T, s setup) loopStep { return claudeLoop(s, option.WithAPIKey(dummyKey)) }

func anthropicBedrockLoop(_ *testing.T, s setup) loopStep { return claudeLoop(s, onBedrock()) }

func claudeLoop(s setup, platform option.RequestOption) loopStep {
	sdk := anthropic.NewClient(option.WithoutEnvironmentDefaults(), platform, option.WithBaseURL(s.baseURL), option.WithMaxRetries(0))
	params := anthropic.MessageNewParams{
		Model:     "claude-3-7-sonnet", // this model requires a tool loop to start with a thinking block
		MaxTokens: 2048,
		Thinking:  anthropic.ThinkingConfigParamOfEnabled(1024),
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question))},
	}
	ask := func(ctx context.Context) (*anthropic.Message, error) {
		if !s.stream {
			return sdk.Messages.New(ctx, params)
		}
		stream := sdk.Messages.NewStreaming(ctx, params)
		defer stream.Close()
		var message anthropic.Message
		for stream.Next() {
			if err := message.Accumulate(stream.Current()); err != nil {
				return nil, err
			}
		}
		return &message, stream.Err()
	}
	return func(ctx context.Context) (got providertest.Answer, _ error) {
		message, err := ask(ctx)
		if err != nil {
			return got, err
		}
		var results []anthropic.ContentBlockParamUnion
		for _, block := range message.Content {
			got.Text += block.Text
			if block.Type == "tool_use" && message.StopReason == anthropic.StopReasonToolUse {
				got.Calls = append(got.Calls, providertest.Call{Name: block.Name, Arguments: string(block.Input)})
				results = append(results, anthropic.NewToolResultBlock(block.ID, loopResult, false))
			}
		}
		params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(results...))
		return got, nil
	}
}
