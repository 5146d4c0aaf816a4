package frameworktest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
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
	dummyKey    = "dummy-key"
	claudeModel = "claude-sonnet-4-5"
	gptModel    = "gpt-4.1"
)

// missingResult is the text that turnwash gives a call without a result.
const missingResult = "No result was recorded for this call. Its outcome is unknown: the tool may or may not have run."

// A setup says how to build a client and what to ask of it.
type setup struct {
	baseURL    string
	stream     bool
	httpClient *http.Client
}

// withTurnwash returns s with the HTTP client that docs/clients.md shows.
func (s setup) withTurnwash(opts ...provider.Option) setup {
	s.httpClient = &http.Client{Transport: provider.NewTransport(nil, opts...)}
	return s
}

// A client sends the conversation through one framework's adapter for one API.
type client struct {
	name string
	// send sends the conversation and returns the text of the reply.
	send func(context.Context, setup) (string, error)
	// constraint names the fake's check that the conversation fails without turnwash.
	constraint string
	// authHeader names the header that must reach the fake, with dummyKey in its value.
	authHeader string
	// racyStream marks a data race in the framework's streaming, with or without turnwash.
	racyStream bool
}

var clients = []client{
	{name: "eino Claude", send: sendEinoClaude, constraint: "anthropic/unanswered-call", authHeader: "X-Api-Key", racyStream: true},
	{name: "eino OpenAI", send: sendEinoOpenAI, constraint: "chat/unanswered-call", authHeader: "Authorization"},
	{name: "langchaingo Anthropic", send: sendLangchainAnthropic, constraint: "anthropic/unanswered-call", authHeader: "X-Api-Key"},
	{name: "langchaingo OpenAI", send: sendLangchainOpenAI, constraint: "chat/unanswered-call", authHeader: "Authorization"},
	{name: "fantasy Anthropic", send: sendFantasyAnthropic, constraint: "anthropic/unanswered-call", authHeader: "X-Api-Key"},
	{name: "fantasy OpenAI Chat", send: sendFantasyChat, constraint: "chat/unanswered-call", authHeader: "Authorization"},
	{name: "fantasy OpenAI Responses", send: sendFantasyResponses, constraint: "responses/unanswered-call", authHeader: "Authorization"},
}

// newFake returns a fake that lasts as long as the test, and a setup without turnwash.
func newFake(t *testing.T) (*providertest.Server, setup) {
	fake := providertest.NewServer()
	t.Cleanup(fake.Close)
	return fake, setup{baseURL: fake.URL, httpClient: &http.Client{}}
}

// eachClient runs a test for every client, streamed and not.
func eachClient(t *testing.T, test func(*testing.T, client, *providertest.Server, setup)) {
	for _, c := range clients {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%t", c.name, stream), func(t *testing.T) {
				if stream && c.racyStream && raceDetector {
					t.Skip("the framework's Stream shares its err result with the goroutine that it starts")
				}
				fake, s := newFake(t)
				s.stream = stream
				test(t, c, fake, s)
			})
		}
	}
}

func lastRequest(t *testing.T, fake *providertest.Server) providertest.Request {
	t.Helper()
	requests := fake.Requests()
	require.NotEmpty(t, requests)
	return requests[len(requests)-1]
}

type anthropicBlock struct {
	Type, Text, ID string
	ToolUseID      string `json:"tool_use_id"`
	IsError        bool   `json:"is_error"`
	Content        anthropicContent
}

type anthropicContent []anthropicBlock

func (c *anthropicContent) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = anthropicContent{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]anthropicBlock)(c))
}

func (c anthropicContent) String() string {
	var words []string
	for _, block := range c {
		switch {
		case block.Type == "tool_use":
			words = append(words, "call "+block.ID)
		case block.IsError:
			words = append(words, fmt.Sprintf("error %s (%s)", block.ToolUseID, block.Content))
		case block.Type == "tool_result":
			words = append(words, fmt.Sprintf("result %s (%s)", block.ToolUseID, block.Content))
		default:
			words = append(words, block.Text)
		}
	}
	return strings.Join(words, " | ")
}

// anthropicHistory returns a line for each message of the fake's last request.
func anthropicHistory(t *testing.T, fake *providertest.Server) []string {
	t.Helper()
	var body struct {
		Messages []struct {
			Role    string
			Content anthropicContent
		}
	}
	require.NoError(t, json.Unmarshal(lastRequest(t, fake).Body, &body))
	var lines []string
	for _, message := range body.Messages {
		lines = append(lines, fmt.Sprintf("%s: %s", message.Role, message.Content))
	}
	return lines
}
