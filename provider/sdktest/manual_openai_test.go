package sdktest

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/turnwash/turnwash/provider"
)

// These functions hold the examples of the manual, so that they are compiled.

func _() {
	client := openai.NewClient(option.WithMiddleware(provider.Middleware()))
	_ = client
}

func _(ctx context.Context, client openai.Client, params anthropic.MessageNewParams) (*openai.ChatCompletion, error) {
	stored, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	target := provider.Target{Provider: "openai", API: provider.ChatCompletions, Model: "gpt-5"}
	body, _, err := provider.Replay(ctx, nil, bytes.NewReader(stored), target, provider.Continuation{})
	if err != nil {
		return nil, err
	}
	var next openai.ChatCompletionNewParams
	if err := json.Unmarshal(body, &next); err != nil {
		return nil, err
	}
	return client.Chat.Completions.New(ctx, next)
}
