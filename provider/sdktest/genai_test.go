package sdktest

import (
	"context"
	"net/http"
	"strings"

	"cloud.google.com/go/auth"
	"google.golang.org/genai"

	"github.com/turnwash/turnwash/provider"
)

type dummyToken struct{}

func (dummyToken) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: dummyKey}, nil
}

func genaiOptions(s setup) genai.HTTPOptions {
	return genai.HTTPOptions{BaseURL: s.baseURL, RetryOptions: &genai.HTTPRetryOptions{InitialDelay: new(0.001), MaxDelay: new(0.001)}}
}

func sendAIStudio(ctx context.Context, s setup) (string, error) {
	config := &genai.ClientConfig{Backend: genai.BackendGeminiAPI, APIKey: dummyKey, HTTPOptions: genaiOptions(s)}
	if s.turnwash {
		config.HTTPClient = &http.Client{Transport: provider.NewTransport(nil, s.options...)}
	}
	sdk, err := genai.NewClient(ctx, config)
	if err != nil {
		return "", err
	}
	return askGemini(ctx, sdk, s.stream)
}

func sendGeminiVertex(ctx context.Context, s setup) (string, error) {
	sdk, err := genai.NewClient(ctx, &genai.ClientConfig{
		Backend:     genai.BackendVertexAI,
		Project:     "demo",
		Location:    "us-central1",
		Credentials: auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: dummyToken{}}),
		HTTPOptions: genaiOptions(s),
	})
	if err != nil {
		return "", err
	}
	if s.turnwash {
		// The SDK adds the OAuth token only if it creates the HTTP client itself.
		authorized := sdk.ClientConfig().HTTPClient
		authorized.Transport = provider.NewTransport(authorized.Transport, s.options...)
	}
	return askGemini(ctx, sdk, s.stream)
}

func askGemini(ctx context.Context, sdk *genai.Client, stream bool) (string, error) {
	const model = "gemini-3-pro-preview"
	contents := []*genai.Content{
		genai.NewContentFromText(question, genai.RoleUser),
		genai.NewContentFromFunctionCall(toolName, nil, genai.RoleModel),
		genai.NewContentFromText(followUp, genai.RoleUser),
	}
	if !stream {
		response, err := sdk.Models.GenerateContent(ctx, model, contents, nil)
		if err != nil {
			return "", err
		}
		return response.Text(), nil
	}
	var reply strings.Builder
	for response, err := range sdk.Models.GenerateContentStream(ctx, model, contents, nil) {
		if err != nil {
			return "", err
		}
		reply.WriteString(response.Text())
	}
	return reply.String(), nil
}
