package provider

import (
	"cmp"
	"strings"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/codec/converse"
	"github.com/turnwash/turnwash/codec/gemini"
	"github.com/turnwash/turnwash/codec/responses"
)

// A Target is who will receive a transcript. What is left empty is taken from
// the transcript where possible.
type Target struct {
	// Provider is a name as OpenClaw spells it, such as "anthropic" or
	// "openrouter". An unknown one gets the rules common to its API.
	Provider string `json:"provider,omitempty"`
	// API is the wire format. If it is empty the provider's usual one is meant.
	API API `json:"api,omitempty"`
	// Model is the model's id.
	Model string `json:"model,omitempty"`
	// Reasoning declares that a Chat Completions model wants all its reasoning back.
	Reasoning bool `json:"reasoning,omitempty"`
}

// An API is a wire format, named as in a session.
type API string

// The APIs. The other spellings that sessions use are understood too.
const (
	AnthropicMessages API = "anthropic-messages"
	ChatCompletions   API = "openai-completions"
	Responses         API = "openai-responses"
	CodexResponses    API = "openai-codex-responses"
	Gemini            API = "google-generative-ai"
	Converse          API = "bedrock-converse-stream"
)

// Known reports whether turnwash has a codec for the API.
func (a API) Known() bool { return a.format() != "" }

// format returns the one spelling of the API's wire format, or "".
func (a API) format() API {
	switch a {
	case AnthropicMessages, Converse:
		return a
	case ChatCompletions, "ollama", "mistral-conversations":
		return ChatCompletions
	case Responses, CodexResponses, "openai-chatgpt-responses", "azure-openai-responses":
		return Responses
	case Gemini, "google-vertex", "google-gemini-cli", "google-antigravity":
		return Gemini
	}
	return ""
}

func (a API) parse(body []byte) (codec.Request, error) {
	switch a.format() {
	case AnthropicMessages:
		return anthropic.Parse(body)
	case ChatCompletions:
		return chat.Parse(body)
	case Responses:
		return responses.Parse(body)
	case Gemini:
		return gemini.Parse(body)
	case Converse:
		return converse.Parse(body)
	default:
		return nil, &TargetError{Cause: "there is no codec for the API " + string(a)}
	}
}

// A TargetError says that the target is not stated well enough to go on.
type TargetError struct{ Cause string }

func (e *TargetError) Error() string { return e.Cause }

// usualAPIs has the providers whose usual API is not Chat Completions.
var usualAPIs = map[string]API{
	"anthropic": AnthropicMessages, "anthropic-vertex": AnthropicMessages, "claude-cli": AnthropicMessages,
	"cloudflare-ai-gateway": AnthropicMessages, "minimax": AnthropicMessages,
	"openai": Responses, "azure-openai": Responses, "openai-codex": CodexResponses,
	"google": Gemini, "google-vertex": Gemini, "google-gemini-cli": Gemini, "google-antigravity": Gemini,
	"amazon-bedrock": Converse,
}

var providerAliases = map[string]string{
	"minimax-cn": "minimax", "minimax-portal": "minimax", "minimax-portal-cn": "minimax",
	"azure-openai-responses": "azure-openai", "azure": "azure-openai", "bedrock": "amazon-bedrock",
	"kimi": "moonshot", "kimi-coding": "moonshot", "moonshotai": "moonshot",
}

func canonicalProvider(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return cmp.Or(providerAliases[name], name)
}

// resolvedAPI returns the API that is stated or usual, or "".
func (t Target) resolvedAPI() API {
	if t.API != "" {
		return t.API
	}
	name := canonicalProvider(t.Provider)
	if api, ok := usualAPIs[name]; ok || !isHosted(name) && !isSelfHosted(name) {
		return api
	}
	return ChatCompletions
}

// or fills in from other what t leaves empty.
func (t Target) or(other Target) Target {
	return Target{
		Provider: cmp.Or(t.Provider, other.Provider), API: cmp.Or(t.API, other.API),
		Model: cmp.Or(t.Model, other.Model), Reasoning: t.Reasoning || other.Reasoning,
	}
}
