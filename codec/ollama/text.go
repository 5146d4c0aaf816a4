package ollama

import "github.com/turnwash/turnwash/codec/internal/prose"

// vocabulary has the strings of this format that are not text, and its free-form JSON.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"images": prose.Payload, "content": prose.Output,
	},
}
