package responses

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/prose"
)

// vocabulary tells [chain.EachText] which strings of this format are not text.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"container_id": prose.Label, "approval_request_id": prose.Label, "caller_id": prose.Label,
		"fingerprint":                prose.Label,
		"local_shell_call_output.id": prose.CallID,
		"namespace":                  prose.Tool, "server_label": prose.Tool,
		"image_generation_call.result": prose.Payload, "file_data": prose.Payload,
		"env": prose.Data, "attributes": prose.Data, "headers": prose.Data,
		"prompt.variables": prose.Variables,
	},
	Choices: map[string]string{
		"phase":     "commentary final_answer",
		"execution": "client server",
		"format":    "wav mp3",
		"button":    "left right wheel back forward",
		"action":    "spawn_agent",
	},
}

// unlink deletes the id of a message or call whose reasoning was dropped, because the server
// accepts the id only after that reasoning. Calls to hosted tools keep their ids, which are
// required.
func unlink(b *chain.Block, reason string) {
	if b.Kind() == chain.Call || b.Message().Member("role").Exists() {
		b.Message().DeleteMember("id", reason)
	}
}
