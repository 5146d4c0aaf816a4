package provider

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// A Target is the provider, API and model that will receive a transcript. Fields that are left empty are
// taken from the transcript where possible.
type Target struct {
	// Provider is a name as OpenClaw spells it, such as "anthropic" or
	// "openrouter". An unknown one gets the rules common to its API.
	Provider string `json:"provider,omitempty"`
	// API is the wire format. If it is empty the provider's usual one is meant.
	API API `json:"api,omitempty"`
	// Model is the model's id.
	Model string `json:"model,omitempty"`
	// Reasoning declares that a Chat Completions model needs the reasoning of all earlier turns sent back to
	// it.
	Reasoning bool `json:"reasoning,omitempty"`
}

// An API is a wire format. Its name is the one that pi and OpenClaw use in their session files.
type API string

// The APIs. The other spellings that sessions use are understood too.
const (
	AnthropicMessages API = "anthropic-messages"
	ChatCompletions   API = "openai-completions"
	Responses         API = "openai-responses"
	CodexResponses    API = "openai-codex-responses"
	Gemini            API = "google-generative-ai"
	Converse          API = "bedrock-converse-stream"
	// GeminiInteractions is Google's Interactions API. The constant Gemini is its generateContent API.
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

// A TargetError says that too little is known about the target to choose its format or rules.
type TargetError struct{ Cause string }

func (e *TargetError) Error() string { return e.Cause }

// or returns t with its empty fields taken from other.
func (t Target) or(other Target) Target {
	return Target{
		Provider: cmp.Or(t.Provider, other.Provider), API: cmp.Or(t.API, other.API),
		Model: cmp.Or(t.Model, other.Model), Reasoning: t.Reasoning || other.Reasoning,
	}
}

// at completes a stated target with the one that a URL shows. A stated API applies only where the path does not
// show another format.
func (t Target) at(detected Target) Target {
	if t = t.or(detected); detected.API != "" && t.API.format() != detected.API.format() {
		t.API = detected.API
	}
	return t
}

// Names returns the names of the providers that turnwash knows, with their other spellings.
func Names() []string { return catalog.ServerNames() }

// Detect returns the target that a request to u is for, and reports whether the path belongs to an API that
// turnwash knows. A known provider is set either way. The model is empty unless it is in the URL. For the
// path that takes a batch, the result is the target of the batch's entries; see [SanitizeBatch].
func Detect(u *url.URL) (Target, bool) {
	provider, api, model := catalog.Detect(u)
	return Target{Provider: provider, API: API(api), Model: model}, api != ""
}

const ambiguousFormat = "the request could be for Anthropic, Chat Completions or Converse"

var errUnknownFormat = &codec.SyntaxError{Cause: `unknown format: neither a session of pi, OpenClaw, Claude Code, ` +
	`Codex, Gemini CLI or opencode, nor a list of messages, nor a request with "messages", "input" or "contents"`}

// infer completes a target that states no API from the body's shape and model.
func infer(tr *chain.Transcript, t Target) (Target, error) {
	t.Model = cmp.Or(t.Model, tr.Member("model").String())
	fitting, marked := catalog.Candidates(tr)
	maker, makersAPI := catalog.Maker(t.Model)
	format := cmp.Or(catalog.Only(fitting, marked), cmp.Or(t.usualAPI(), API(makersAPI)).format())
	switch {
	case len(fitting) == 0:
		return t, errUnknownFormat
	case tr.IsList():
		format, _ = catalog.Likeliest(tr, t.usualAPI().format())
	case format == nil:
		return t, &TargetError{Cause: ambiguousFormat}
	case !slices.Contains(fitting, format):
		format = ChatCompletions.format() // nearly every provider offers this API too
	}
	offered := slices.DeleteFunc(fitting, func(f *catalog.Format) bool { return !catalog.MayOffer(t.Provider, f) })
	if isOffered := catalog.MayOffer(t.Provider, format); !isOffered && format.Usual && len(offered) > 0 && !tr.IsList() {
		format = offered[0]
	} else if !isOffered {
		return t, &FormError{Found: API(format.Name()), Wanted: t.usualAPI()}
	}
	t.API = API(format.NameAt(t.Provider))
	t.Provider = cmp.Or(t.Provider, maker)
	return t, nil
}

// checkForm returns an error if a request is in another API's form than the one that it is for.
func checkForm(tr *chain.Transcript, api API) error {
	if likeliest, _ := catalog.Likeliest(tr, api.format()); likeliest != nil && !likeliest.IsLike(api.format()) {
		return &FormError{Found: API(likeliest.Name()), Wanted: api}
	}
	return nil
}

// A FormError says that a request is in the form of another API than its target's.
type FormError struct{ Found, Wanted API }

func (e *FormError) Error() string {
	return fmt.Sprintf("the request is in the form of %s, but the target takes %s; Replay carries it there",
		e.Found, e.Wanted)
}

// usualAPI returns the stated API, or else the provider's usual one, or "".
func (t Target) usualAPI() API { return API(catalog.UsualAPI(t.Provider, string(t.API))) }

// profile returns what the target needs of a history.
func (t Target) profile(minimal bool) catalog.Profile {
	p := catalog.Resolve(t.Provider, string(t.API), t.Model, minimal)
	p.NoEarlierReasoning = p.NoEarlierReasoning && !t.Reasoning
	return p
}
