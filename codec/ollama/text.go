package ollama

import "github.com/turnwash/turnwash/codec/internal/prose"

// vocabulary tells [chain.EachText] which strings of this format are not text.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"images": prose.Payload, "content": prose.Output,
	},
}
