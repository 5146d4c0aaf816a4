package sdktest

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider/providertest"
)

func plainBedrock(baseURL string) *bedrockruntime.Client {
	return bedrockruntime.New(bedrockruntime.Options{Region: awsRegion, Credentials: awsCredentials, BaseEndpoint: &baseURL, Retryer: aws.NopRetryer{}})
}

func converseQuestion() []types.Message {
	return []types.Message{{Role: types.ConversationRoleUser, Content: []types.ContentBlock{&types.ContentBlockMemberText{Value: question}}}}
}

func converseLoop(t *testing.T, s setup) loopStep {
	sdk, messages := plainBedrock(s.baseURL), converseQuestion()
	tools := &types.ToolConfiguration{Tools: []types.Tool{&types.ToolMemberToolSpec{Value: types.ToolSpecification{
		Name:        new(toolName),
		InputSchema: &types.ToolInputSchemaMemberJson{Value: document.NewLazyDocument(map[string]string{"type": "object"})},
	}}}}
	ask := func(ctx context.Context) ([]types.ContentBlock, error) {
		if !s.stream {
			out, err := sdk.Converse(ctx, &bedrockruntime.ConverseInput{ModelId: new(claudeOnBedrock), Messages: messages, ToolConfig: tools})
			if err != nil {
				return nil, err
			}
			return out.Output.(*types.ConverseOutputMemberMessage).Value.Content, nil
		}
		out, err := sdk.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{ModelId: new(claudeOnBedrock), Messages: messages, ToolConfig: tools})
		if err != nil {
			return nil, err
		}
		return joinConverseStream(t, out.GetStream())
	}
	return func(ctx context.Context) (got providertest.Answer, _ error) {
		blocks, err := ask(ctx)
		if err != nil {
			return got, err
		}
		var results []types.ContentBlock
		for _, block := range blocks {
			switch block := block.(type) {
			case *types.ContentBlockMemberText:
				got.Text += block.Value
			case *types.ContentBlockMemberToolUse:
				got.Calls = append(got.Calls, providertest.Call{Name: *block.Value.Name, Arguments: sortedJSON(t, block.Value.Input)})
				content := []types.ToolResultContentBlock{&types.ToolResultContentBlockMemberText{Value: loopResult}}
				results = append(results, &types.ContentBlockMemberToolResult{Value: types.ToolResultBlock{ToolUseId: block.Value.ToolUseId, Content: content}})
			}
		}
		messages = append(messages,
			types.Message{Role: types.ConversationRoleAssistant, Content: blocks},
			types.Message{Role: types.ConversationRoleUser, Content: results})
		return got, nil
	}
}

// sortedJSON undoes the random order in which the SDK writes members.
func sortedJSON(t *testing.T, input document.Interface) string {
	data, err := input.MarshalSmithyDocument()
	require.NoError(t, err)
	var members map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(data, &members))
	data, err = json.Marshal(members)
	require.NoError(t, err)
	return string(data)
}

func joinConverseStream(t *testing.T, stream *bedrockruntime.ConverseStreamEventStream) ([]types.ContentBlock, error) {
	defer stream.Close()
	var (
		blocks []types.ContentBlock
		call   *types.ToolUseBlockStart
		deltas string
	)
	for event := range stream.Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			call = &event.Value.Start.(*types.ContentBlockStartMemberToolUse).Value
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			assert.Len(t, blocks, int(*event.Value.ContentBlockIndex))
			switch delta := event.Value.Delta.(type) {
			case *types.ContentBlockDeltaMemberText:
				deltas += delta.Value
			case *types.ContentBlockDeltaMemberToolUse:
				deltas += *delta.Value.Input
			}
		case *types.ConverseStreamOutputMemberContentBlockStop:
			var block types.ContentBlock = &types.ContentBlockMemberText{Value: deltas}
			if call != nil {
				var input map[string]any
				require.NoError(t, json.Unmarshal([]byte(deltas), &input))
				toolUse := types.ToolUseBlock{ToolUseId: call.ToolUseId, Name: call.Name, Input: document.NewLazyDocument(input)}
				block = &types.ContentBlockMemberToolUse{Value: toolUse}
			}
			blocks, call, deltas = append(blocks, block), nil, ""
		}
	}
	return blocks, stream.Err()
}

func TestFakeCountsTokensForBedrock(t *testing.T) {
	fake := providertest.NewServer()
	defer fake.Close()
	input := &types.CountTokensInputMemberConverse{Value: types.ConverseTokensRequest{Messages: converseQuestion()}}
	out, err := plainBedrock(fake.URL).CountTokens(t.Context(), &bedrockruntime.CountTokensInput{ModelId: new(claudeOnBedrock), Input: input})
	require.NoError(t, err)
	assert.EqualValues(t, (len(question)+3)/4, *out.InputTokens)
}
