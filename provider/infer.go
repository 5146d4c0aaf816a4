package provider

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec"
)

// marks are the members and types that only one of the formats with a list of
// "messages" has. In text their quotes would be escaped.
var marks = map[API][]string{
	AnthropicMessages: {`"tool_use"`, `"tool_result"`, `"input_schema"`, `"anthropic_version"`, `"media_type"`},
	ChatCompletions:   {`"tool_calls"`, `"tool_call_id"`, `"image_url"`, `"max_completion_tokens"`},
	Converse:          {`"toolUse"`, `"toolResult"`, `"toolConfig"`, `"inferenceConfig"`, `"reasoningContent"`},
}

// makers are who serves a model, and by which API, when nothing else says so.
var makers = []struct {
	models *regexp.Regexp
	target Target
}{
	{regexp.MustCompile(`^claude`), Target{Provider: "anthropic", API: AnthropicMessages}},
	{regexp.MustCompile(`^(gpt-[3-9]|o\d|chatgpt)`), Target{Provider: "openai", API: ChatCompletions}},
	{regexp.MustCompile(`^deepseek-`), Target{Provider: "deepseek", API: ChatCompletions}},
	{regexp.MustCompile(`^kimi-`), Target{Provider: "moonshot", API: ChatCompletions}},
	{regexp.MustCompile(`^(` + mistralFamilies + `)-`), Target{Provider: "mistral", API: ChatCompletions}},
}

// infer completes a target that states no API from the body's shape and model.
func infer(body []byte, t Target) (Target, error) {
	request, err := Responses.parse(body) // any codec can read the top level
	if err != nil {
		return t, err
	}
	defer request.Release()
	t = t.or(Target{Model: request.Member("model").String()})
	var maker Target
	for _, m := range makers {
		if m.models.MatchString(strings.ToLower(t.Model)) {
			maker = m.target
		}
	}
	usual := t.resolvedAPI()
	switch {
	case request.Member("contents").Exists() || request.Member("request.contents").Exists():
		t.API = Gemini
	case request.Member("input").Exists():
		t.API = Responses
	case !request.Member("messages").Exists():
		return t, &codec.SyntaxError{Cause: `unknown format: neither a session nor a request with "messages", "input" or "contents"`}
	default:
		t.API = markedAPI(body)
		if t.API == "" {
			t.API = messagesAPI(usual, maker.API)
		}
	}
	if t.API == "" {
		return t, &TargetError{Cause: "the request could be for Anthropic, Chat Completions or Converse"}
	}
	if usual.format() == t.API {
		t.API = usual
	}
	return t.or(Target{Provider: maker.Provider}), nil
}

// markedAPI returns the one format whose marks the body has, or "".
func markedAPI(body []byte) (found API) {
	for api, words := range marks {
		if slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(body, []byte(word)) }) {
			if found != "" {
				return ""
			}
			found = api
		}
	}
	return found
}

// messagesAPI returns the API by which a provider takes a list of "messages".
func messagesAPI(usual, makers API) API {
	switch usual.format() {
	case "":
		return makers
	case Responses, Gemini:
		return ChatCompletions
	default:
		return usual
	}
}
