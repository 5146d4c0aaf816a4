package sdktest

import (
	"context"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"google.golang.org/genai"

	"github.com/turnwash/turnwash/provider"
)

// These functions hold the examples of the manual, so that they are compiled.

func _() {
	client := anthropic.NewClient(option.WithMiddleware(provider.Middleware()))
	_ = client
}

func _(cfg aws.Config) {
	client := anthropic.NewClient(option.WithMiddleware(provider.Middleware()), bedrock.WithConfig(cfg))
	_ = client
}

func _(ctx context.Context, key string) {
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		APIKey:     key,
		HTTPClient: &http.Client{Transport: provider.NewTransport(nil)},
	})
	_, _ = client, err
}

func _(client *genai.Client) {
	authorized := client.ClientConfig().HTTPClient
	authorized.Transport = provider.NewTransport(authorized.Transport)
}

func _(cfg aws.Config) {
	client := bedrockruntime.NewFromConfig(cfg, func(o *bedrockruntime.Options) {
		o.HTTPClient = &http.Client{Transport: provider.NewTransport(nil,
			provider.WithSigV4(cfg.Credentials.Retrieve, v4.NewSigner().SignHTTP))}
	})
	_ = client
}
