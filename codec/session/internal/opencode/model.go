package opencode

import (
	"slices"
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

// apis has the API of the built-in providers that have only one. Their names are also those
// under which parts have a provider's metadata, whatever the provider is called.
var apis = map[string]string{
	"anthropic": anthropicAPI, "google-vertex-anthropic": anthropicAPI,
	"openai": responsesAPI, "azure": responsesAPI,
	"google": geminiAPI, "vertex": geminiAPI,
	"amazon-bedrock": converseAPI, "bedrock": converseAPI,
	"openrouter": chatAPI,
}

// modelOf returns the model that a prompt asks for or that wrote a reply, without its API.
func modelOf(info rawjson.Object) store.Model {
	if info.Get("model").IsObject() {
		info = info.In("model")
	}
	return store.Model{Provider: info.Text("providerID"), ID: info.Text("modelID")}
}

// currentModel returns the model that the session would go on with: that of the last prompt.
func currentModel(messages []*message) store.Model {
	var latest *message
	rank := func(m *message) []int32 {
		if m.byUser {
			return []int32{1, m.entry}
		}
		return []int32{0, m.entry} // old versions name the model only in replies
	}
	for _, m := range messages {
		if modelOf(m.info).ID != "" && (latest == nil || slices.Compare(rank(m), rank(latest)) > 0) {
			latest = m
		}
	}
	if latest == nil {
		return store.Model{}
	}
	model := modelOf(latest.info)
	model.API = apiOf(model, messages)
	return model
}

// apiOf tells the API, which a session does not name, by the provider, by the metadata of
// the model's replies, or by the model's family on a gateway that has an API for each.
func apiOf(model store.Model, messages []*message) string {
	if api, ok := apis[model.Provider]; ok {
		return api
	}
	for _, m := range messages {
		if modelOf(m.info) != model {
			continue
		}
		for _, part := range m.parts {
			metadata := part.In("metadata")
			for _, name := range []string{"anthropic", "openai", "bedrock"} {
				if metadata.Get(name).IsObject() {
					return apis[name]
				}
			}
		}
	}
	if model.Provider == "opencode" || model.Provider == "google-vertex" {
		switch family, _, _ := strings.Cut(model.ID, "-"); family {
		case "claude":
			return anthropicAPI
		case "gemini":
			return geminiAPI
		case "gpt":
			return responsesAPI
		}
	}
	return chatAPI
}

func (x *export) LastModel() (store.Model, error) { return x.model, nil }

// Preamble is empty: the agent stores neither its prompt nor its tools.
func (*export) Preamble() (store.Preamble, error) { return store.Preamble{}, nil }
