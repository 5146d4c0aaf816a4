package sdktest

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/turnwash/turnwash/provider/providertest"
)

func geminiLoop(t *testing.T, s setup) loopStep {
	const model = "gemini-3-pro-preview" // this model requires the signatures of its calls to be sent back
	config := &genai.ClientConfig{Backend: genai.BackendGeminiAPI, APIKey: dummyKey, HTTPOptions: genai.HTTPOptions{BaseURL: s.baseURL}}
	sdk, err := genai.NewClient(t.Context(), config)
	require.NoError(t, err)
	contents := genai.Text(question)
	ask := func(ctx context.Context) (parts []*genai.Part, _ error) {
		if !s.stream {
			response, err := sdk.Models.GenerateContent(ctx, model, contents, nil)
			if err != nil {
				return nil, err
			}
			return response.Candidates[0].Content.Parts, nil
		}
		for response, err := range sdk.Models.GenerateContentStream(ctx, model, contents, nil) {
			if err != nil {
				return nil, err
			}
			parts = append(parts, response.Candidates[0].Content.Parts...)
		}
		return parts, nil
	}
	return func(ctx context.Context) (got providertest.Answer, _ error) {
		parts, err := ask(ctx)
		if err != nil {
			return got, err
		}
		var results []*genai.Part
		for _, part := range parts {
			got.Text += part.Text
			call := part.FunctionCall
			if call == nil {
				continue
			}
			arguments, err := json.Marshal(call.Args)
			require.NoError(t, err)
			got.Calls = append(got.Calls, providertest.Call{Name: call.Name, Arguments: string(arguments)})
			result := &genai.FunctionResponse{ID: call.ID, Name: call.Name, Response: map[string]any{"output": loopResult}}
			results = append(results, &genai.Part{FunctionResponse: result})
		}
		contents = append(contents, genai.NewContentFromParts(parts, genai.RoleModel), genai.NewContentFromParts(results, genai.RoleUser))
		return got, nil
	}
}
