package provider

import (
	"cmp"
	"errors"
	"net/url"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/route"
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
	// GeminiInteractions is Google's Interactions API, where Gemini is generateContent.
	GeminiInteractions API = "google-interactions"
	// OllamaChat is Ollama's own /api/chat. The spelling "ollama" means Chat Completions.
	OllamaChat API = "ollama-chat"
)

// Known reports whether turnwash has a codec for the API.
func (a API) Known() bool { return a.format() != nil }

func (a API) format() *catalog.Format { return catalog.FormatOf(string(a)) }

func (a API) parse(body []byte) (codec.Request, error) {
	if f := a.format(); f != nil {
		return f.Parse(body)
	}
	return nil, &TargetError{Cause: "there is no codec for the API " + string(a)}
}

// A TargetError says that the target is not stated well enough to go on.
type TargetError struct{ Cause string }

func (e *TargetError) Error() string { return e.Cause }

// or fills in from other what t leaves empty.
func (t Target) or(other Target) Target {
	return Target{
		Provider: cmp.Or(t.Provider, other.Provider), API: cmp.Or(t.API, other.API),
		Model: cmp.Or(t.Model, other.Model), Reasoning: t.Reasoning || other.Reasoning,
	}
}

// Names returns the names of the providers that turnwash knows, with their other spellings.
func Names() []string { return catalog.ServerNames() }

// Detect returns the target that a request to u is for. It reports whether the
// path is one of an API that turnwash knows; the provider is set either way. The
// model is empty unless it is in the URL. For the path that takes a batch it is the target
// of the entries; see [SanitizeBatch].
func Detect(u *url.URL) (Target, bool) {
	t := targetOf(route.Detect(u))
	return t, t.API != ""
}

// infer completes a target that states no API from the body's shape and model.
func infer(body []byte, t Target) (Target, error) {
	found, err := route.Infer(body, t.inCatalog())
	if errors.Is(err, route.ErrAmbiguous) {
		err = &TargetError{Cause: err.Error()}
	}
	return targetOf(found), err
}

// usualAPI returns the API that is stated or usual, or "".
func (t Target) usualAPI() API { return API(catalog.UsualAPI(t.inCatalog())) }

func (t Target) inCatalog() catalog.Target {
	return catalog.Target{Provider: t.Provider, API: string(t.API), Model: t.Model, Reasoning: t.Reasoning}
}

func targetOf(t catalog.Target) Target {
	return Target{Provider: t.Provider, API: API(t.API), Model: t.Model, Reasoning: t.Reasoning}
}
