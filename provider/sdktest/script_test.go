package sdktest

import (
	"context"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider/providertest"
)

// A loopStep sends an agent's history with no repairs and no retries, and returns what
// the SDK made of the reply. It adds the reply to the history, with a result for each call.
type loopStep func(context.Context) (providertest.Answer, error)

const loopResult = "done"

var loops = []struct {
	name  string
	start func(*testing.T, setup) loopStep
	// throttled is text that the API's error for a 429 contains, and overflow is the same for too many tokens.
	throttled, overflow string
}{
	{"anthropic", anthropicLoop, "rate_limit_error", "prompt is too long"},
	{"anthropic on Bedrock", anthropicBedrockLoop, "", "Input is too long"},
	{"openai Chat", chatLoop, "", "maximum context length is 1 tokens"},
	{"openai Responses", responsesLoop, "", "exceeds the context window"},
	{"genai", geminiLoop, "RESOURCE_EXHAUSTED", "exceeds the maximum number of tokens"},
	{"genai Interactions", interactionsLoop, "resource_exhausted", "exceeds the maximum number of tokens"},
	{"bedrockruntime", converseLoop, "ThrottlingException", "Input is too long"},
	{"go-openai", goOpenAILoop, "", "maximum context length is 1 tokens"},
}

func TestScriptedLoopIsAccepted(t *testing.T) {
	calls := []providertest.Call{{Name: toolName, Arguments: `{}`}, {Name: "open_map", Arguments: `{"city":"Åre 山","zoom":3}`}}
	script := []providertest.Answer{
		{Text: "Let me look.", Calls: calls},
		{Calls: calls},
		{Text: "Once more.", Calls: calls[1:]},
		{Text: "Three maps."},
	}
	for _, l := range loops {
		eachMode(t, l.name, func(t *testing.T, fake *providertest.Server, s setup) {
			fake.Script(script...)
			step := l.start(t, s)
			for _, want := range script {
				got, err := step(t.Context())
				require.NoError(t, err)
				assert.Equal(t, want, got)
			}
			requests := fake.Requests()
			require.Len(t, requests, len(script))
			assert.Contains(t, string(requests[len(script)-1].Body), loopResult)
		})
	}
}

func TestScriptedRefusalIsAnError(t *testing.T) {
	refusal := &providertest.Refusal{Status: http.StatusTooManyRequests, Message: "Slow down."}
	for _, l := range loops {
		eachMode(t, l.name, func(t *testing.T, fake *providertest.Server, s setup) {
			fake.Script(providertest.Answer{Refusal: refusal}, providertest.Answer{Refusal: refusal, InStream: true})
			step := l.start(t, s)

			_, err := step(t.Context())
			require.ErrorContains(t, err, strconv.Itoa(refusal.Status))
			require.ErrorContains(t, err, refusal.Message)
			require.ErrorContains(t, err, l.throttled)

			_, err = step(t.Context())
			require.ErrorContains(t, err, refusal.Message)
			require.ErrorContains(t, err, l.throttled)

			got, err := step(t.Context())
			require.NoError(t, err)
			assert.Equal(t, providertest.Reply, got.Text)
		})
	}
}

func TestTokenLimitIsAnError(t *testing.T) {
	for _, l := range loops {
		eachMode(t, l.name, func(t *testing.T, fake *providertest.Server, s setup) {
			fake.SetLimits(providertest.Limits{Tokens: 1})
			_, err := l.start(t, s)(t.Context())
			require.ErrorContains(t, err, l.overflow)
		})
	}
}
