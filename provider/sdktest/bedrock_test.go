package sdktest

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"github.com/turnwash/turnwash/provider"
)

const awsRegion = "us-east-1"

var awsCredentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
	return aws.Credentials{AccessKeyID: dummyKey, SecretAccessKey: "dummy-secret", SessionToken: "dummy-session"}, nil
})

func withSigner() provider.Option {
	return provider.WithSigV4(awsCredentials.Retrieve, v4.NewSigner().SignHTTP)
}

func sendConverse(ctx context.Context, s setup) (string, error) {
	s.options = append(s.options, withSigner())
	return sendConverseSigned(ctx, s)
}

// sendConverseSigned sends a request that the SDK has signed. turnwash can sign it again only if s.options has a signer.
func sendConverseSigned(ctx context.Context, s setup) (string, error) {
	options := bedrockruntime.Options{
		Region:       awsRegion,
		Credentials:  awsCredentials,
		BaseEndpoint: &s.baseURL,
		Retryer:      retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond),
	}
	if s.turnwash {
		options.HTTPClient = &http.Client{Transport: provider.NewTransport(nil, s.options...)}
	}
	sdk := bedrockruntime.New(options)

	// The model is an ARN because its characters are escaped once in the path, and twice in the text that is signed.
	model := new("arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0")
	call := types.ToolUseBlock{ToolUseId: new(callID), Name: new(toolName), Input: document.NewLazyDocument(map[string]any{})}
	messages := []types.Message{
		{Role: types.ConversationRoleUser, Content: []types.ContentBlock{&types.ContentBlockMemberText{Value: question}}},
		{Role: types.ConversationRoleAssistant, Content: []types.ContentBlock{&types.ContentBlockMemberToolUse{Value: call}}},
		{Role: types.ConversationRoleUser, Content: []types.ContentBlock{&types.ContentBlockMemberText{Value: followUp}}},
	}
	tools := &types.ToolConfiguration{Tools: []types.Tool{&types.ToolMemberToolSpec{Value: types.ToolSpecification{
		Name:        new(toolName),
		InputSchema: &types.ToolInputSchemaMemberJson{Value: document.NewLazyDocument(map[string]any{"type": "object"})},
	}}}}

	if !s.stream {
		out, err := sdk.Converse(ctx, &bedrockruntime.ConverseInput{ModelId: model, Messages: messages, ToolConfig: tools})
		if err != nil {
			return "", err
		}
		message := out.Output.(*types.ConverseOutputMemberMessage).Value
		return message.Content[0].(*types.ContentBlockMemberText).Value, nil
	}
	out, err := sdk.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{ModelId: model, Messages: messages, ToolConfig: tools})
	if err != nil {
		return "", err
	}
	stream := out.GetStream()
	defer stream.Close()
	var reply strings.Builder
	for event := range stream.Events() {
		if delta, ok := event.(*types.ConverseStreamOutputMemberContentBlockDelta); ok {
			reply.WriteString(delta.Value.Delta.(*types.ContentBlockDeltaMemberText).Value)
		}
	}
	return reply.String(), stream.Err()
}
