package sdktest

import (
	"context"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/vertex"
	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/turnwash/turnwash/provider"
)

const claude, claudeOnBedrock = "claude-sonnet-4-6", "us.anthropic.claude-sonnet-4-6"

func sendAnthropic(ctx context.Context, s setup) (string, error) {
	return askClaude(ctx, s, claude, lostResultForClaude(), option.WithAPIKey(dummyKey))
}

func sendAnthropicBedrock(ctx context.Context, s setup) (string, error) {
	return askClaude(ctx, s, claudeOnBedrock, lostResultForClaude(), onBedrock())
}

// sendAnthropicBedrockSigned installs turnwash as the HTTP transport, so it sees the request after the SDK has signed it.
func sendAnthropicBedrockSigned(ctx context.Context, s setup) (string, error) {
	s.turnwash = false
	below := &http.Client{Transport: provider.NewTransport(nil, s.options...)}
	return askClaude(ctx, s, claudeOnBedrock, lostResultForClaude(), onBedrock(), option.WithHTTPClient(below))
}

func onBedrock() option.RequestOption {
	return bedrock.WithConfig(aws.Config{Region: awsRegion, Credentials: awsCredentials})
}

func sendAnthropicVertex(ctx context.Context, s setup) (string, error) {
	credentials := &google.Credentials{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: dummyKey})}
	return askClaude(ctx, s, claude, lostResultForClaude(), vertex.WithCredentials(ctx, "us-east5", "demo", credentials))
}

func lostResultForClaude() []anthropic.MessageParam {
	return []anthropic.MessageParam{
		anthropic.NewUserMessage(anthropic.NewTextBlock(question)),
		anthropic.NewAssistantMessage(anthropic.NewToolUseBlock(callID, map[string]any{}, toolName)),
		anthropic.NewUserMessage(anthropic.NewTextBlock(followUp)),
	}
}

func askClaude(ctx context.Context, s setup, model anthropic.Model, messages []anthropic.MessageParam, platform ...option.RequestOption) (string, error) {
	options := []option.RequestOption{option.WithoutEnvironmentDefaults()}
	if s.turnwash {
		options = append(options, option.WithMiddleware(provider.Middleware(s.options...)))
	}
	options = append(append(options, platform...), option.WithBaseURL(s.baseURL))
	sdk := anthropic.NewClient(options...)

	params := anthropic.MessageNewParams{Model: model, MaxTokens: 64, Messages: messages}
	if !s.stream {
		message, err := sdk.Messages.New(ctx, params)
		if err != nil {
			return "", err
		}
		return message.Content[0].Text, nil
	}
	stream := sdk.Messages.NewStreaming(ctx, params)
	defer stream.Close()
	var reply strings.Builder
	for stream.Next() {
		reply.WriteString(stream.Current().Delta.Text)
	}
	return reply.String(), stream.Err()
}
