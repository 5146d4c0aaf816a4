package interactions

import "github.com/turnwash/turnwash/codec/internal/prose"

// vocabulary tells [chain.EachText] which strings of this format are not text.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"function_call.id": prose.CallID, "server_name": prose.Tool, "uri": prose.Link,
		"image.data": prose.Payload, "audio.data": prose.Payload, "video.data": prose.Payload,
		"document.data": prose.Payload,
	},
	Choices: map[string]string{
		"resolution":     "low medium high ultra_high",
		"processing":     "static agentic auto",
		"status":         "success error paywall unsafe",
		"search_type":    "web_search image_search enterprise_web_search",
		"retrieval_type": "vertex_ai_search rag_store exa_ai_search parallel_ai_search",
	},
}
