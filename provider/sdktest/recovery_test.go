package sdktest

import (
	"context"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

func TestRecoveryFromAStaleSignature(t *testing.T) {
	const signature, answer = "EqQBCkYIBxgCKkBzdGFsZS1zaWduYXR1cmU=", "Three maps."
	var middleware option.Middleware // shared by the calls, since it holds what recovery remembers
	send := func(ctx context.Context, s setup) (string, error) {
		s.turnwash = false
		return askClaude(ctx, s, claude, []anthropic.MessageParam{
			anthropic.NewUserMessage(anthropic.NewTextBlock(question)),
			anthropic.NewAssistantMessage(anthropic.NewThinkingBlock(signature, "Let me look."), anthropic.NewTextBlock(answer)),
			anthropic.NewUserMessage(anthropic.NewTextBlock(followUp)),
		}, option.WithAPIKey(dummyKey), option.WithMiddleware(middleware))
	}
	eachMode(t, "anthropic", func(t *testing.T, fake *providertest.Server, s setup) {
		fake.MarkStale(signature)
		middleware = provider.Middleware(provider.Without("recovery"))
		_, err := send(t.Context(), s)
		require.ErrorContains(t, err, "Invalid `signature`")

		middleware = provider.Middleware()
		requireReply(t, send, s)
		requests := fake.Requests()[1:]
		require.Len(t, requests, 3, "the error names no place, so the same bytes go once more before the retry")
		assert.NotContains(t, string(requests[2].Body), signature)
		assert.Contains(t, string(requests[2].Body), answer)

		requireReply(t, send, s)
		assert.Len(t, fake.Requests()[4:], 2, "the suspected step is the second attempt")
	})
}
