package sdktest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

// The conversation that every client sends: the call's result was lost.
const (
	question = "What is in the drawer?"
	callID   = "call_1"
	toolName = "list_drawer"
	followUp = "Never mind."
)

const (
	dummyKey = "dummy-key"
	bearer   = "Bearer " + dummyKey
)

// A setup says how to build a client and what to ask of it.
type setup struct {
	baseURL  string
	stream   bool
	turnwash bool
	options  []provider.Option
}

// A client is one way to use an SDK.
type client struct {
	name string
	// send sends the conversation and returns the text of the reply.
	send func(context.Context, setup) (string, error)
	// refusal is part of the error that the conversation gets without turnwash.
	refusal string
	// authHeader names the header that must reach the fake, with credential in its value.
	authHeader, credential string
	// These are set if the SDK does not retry, or does not follow redirects, even without turnwash.
	noRetries, noRedirects bool
}

const (
	anthropicRefusal = "without `tool_result` blocks"
	chatRefusal      = "must be followed by tool messages"
	geminiRefusal    = "number of function response parts"
	sigV4Credential  = "AWS4-HMAC-SHA256 Credential=" + dummyKey
)

var clients = []client{
	{name: "anthropic", send: sendAnthropic, refusal: anthropicRefusal, authHeader: "Authorization", credential: bearer},
	{name: "anthropic on Bedrock", send: sendAnthropicBedrock, refusal: anthropicRefusal, authHeader: "Authorization", credential: sigV4Credential},
	{name: "anthropic on Vertex", send: sendAnthropicVertex, refusal: anthropicRefusal, authHeader: "Authorization", credential: bearer},
	{name: "openai Chat", send: sendOpenAIChat, refusal: chatRefusal, authHeader: "Authorization", credential: bearer},
	{name: "openai Responses", send: sendOpenAIResponses, refusal: "No tool output found", authHeader: "Authorization", credential: bearer},
	{name: "genai on AI Studio", send: sendAIStudio, refusal: geminiRefusal, authHeader: "X-Goog-Api-Key", credential: dummyKey},
	{name: "genai on Vertex", send: sendGeminiVertex, refusal: geminiRefusal, authHeader: "Authorization", credential: bearer},
	{name: "genai Interactions", send: sendInteractions, refusal: "invalid argument", authHeader: "X-Goog-Api-Key", credential: dummyKey},
	{name: "bedrockruntime", send: sendConverse,
		refusal: "Expected toolResult blocks", authHeader: "Authorization", credential: sigV4Credential, noRedirects: true},
	{name: "go-openai", send: sendGoOpenAI, refusal: chatRefusal, authHeader: "Authorization", credential: bearer, noRetries: true},
}

// eachMode runs a test streamed and not, each time with a fake of its own.
func eachMode(t *testing.T, name string, test func(*testing.T, *providertest.Server, setup)) {
	for _, stream := range []bool{false, true} {
		t.Run(fmt.Sprintf("%s/stream=%t", name, stream), func(t *testing.T) {
			fake := providertest.NewServer()
			t.Cleanup(fake.Close)
			test(t, fake, setup{baseURL: fake.URL, stream: stream, turnwash: true})
		})
	}
}

// serve returns the URL of a loopback server that lasts as long as the test.
func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func requireReply(t *testing.T, send func(context.Context, setup) (string, error), s setup) {
	t.Helper()
	reply, err := send(t.Context(), s)
	require.NoError(t, err)
	require.Equal(t, providertest.Reply, reply)
}
