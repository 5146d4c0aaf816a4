package opencode

import (
	"cmp"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

const (
	anthropicAPI = "anthropic-messages"
	chatAPI      = "openai-completions"
	converseAPI  = "bedrock-converse-stream"
	geminiAPI    = "google-generative-ai"
	responsesAPI = "openai-responses"
)

// apis has the API of each built-in provider that has only one. The same names are the keys of a part's metadata, even
// if the user has configured the provider under another name.
var apis = map[string]string{
	"anthropic": anthropicAPI, "google-vertex-anthropic": anthropicAPI,
	"openai": responsesAPI, "azure": responsesAPI,
	"google": geminiAPI, "vertex": geminiAPI,
	"amazon-bedrock": converseAPI, "bedrock": converseAPI,
	"openrouter": chatAPI,
}

// A model is a provider's name and a model's id, as opencode stores them.
type model struct{ provider, id string }

// modelOf returns the model that a prompt asks for or that wrote a reply.
func modelOf(info rawjson.Object) model {
	if info.Get("model").IsObject() {
		return model{info.Text("model.providerID"), info.Text("model.modelID|id")}
	}
	return model{info.Text("providerID"), info.Text("modelID")}
}

// currentModel returns the model that the session would continue with. Version 2 names it in the session's info.
// Otherwise it is that of the last prompt or, since old versions name the model only in replies, of the last reply.
func (x *export) currentModel() model {
	if chosen := modelOf(x.info); x.isV2 && chosen.id != "" {
		return chosen
	}
	latest := new(message)
	for _, m := range x.active {
		wins := m.byUser && !latest.byUser || m.byUser == latest.byUser && m.entry > latest.entry
		if wins && modelOf(m.info).id != "" {
			latest = m
		}
	}
	return modelOf(latest.info)
}

// apiOf infers a model's API, which sessions do not store. It tries the provider's name, then the metadata in the
// model's replies, and then the model's family, for gateways that serve each family in its own API.
func apiOf(model model, messages []*message) string {
	if api, ok := apis[model.provider]; ok || model.id == "" {
		return api
	}
	for _, m := range messages {
		if modelOf(m.info) != model {
			continue
		}
		for _, part := range m.parts {
			for _, name := range []string{"anthropic", "openai", "bedrock"} {
				if part.Get("metadata." + name).IsObject() {
					return apis[name]
				}
			}
		}
	}
	if model.provider == "opencode" || model.provider == "google-vertex" {
		family, _, _ := strings.Cut(model.id, "-")
		return cmp.Or(map[string]string{"claude": anthropicAPI, "gemini": geminiAPI, "gpt": responsesAPI}[family], chatAPI)
	}
	return chatAPI
}

func (x *export) LastModel() store.Model {
	return store.Model{Provider: x.model.provider, API: x.api, ID: x.model.id}
}
