package chat

import "github.com/turnwash/turnwash/codec/internal/prose"

// vocabulary tells [chain.EachText] which strings of this format are not text.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"reasoning.encrypted.data": prose.Label,
		"audio.data":               prose.Payload, "file_data": prose.Payload,
		"content": prose.Output,
	},
	Choices: map[string]string{
		"format": "wav mp3 unknown anthropic-claude-v1 google-gemini-v1 openai-responses-v1 " +
			"azure-openai-responses-v1 xai-responses-v1",
	},
}
