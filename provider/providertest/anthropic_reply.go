package providertest

import "net/http"

func anthropicBlocks(r *review, out reply) []replyPart {
	var blocks []replyPart
	if len(out.calls) > 0 && r.body.child("thinking").kind() == "enabled" {
		blocks = append(blocks, replyPart{
			whole: object{"type": "thinking", "thinking": reasoning, "signature": out.signature()},
			start: object{"type": "thinking", "thinking": "", "signature": ""},
			deltas: []object{
				{"type": "thinking_delta", "thinking": reasoning},
				{"type": "signature_delta", "signature": out.signature()},
			},
		})
	}
	if out.text != "" {
		blocks = append(blocks, replyPart{
			whole:  object{"type": "text", "text": out.text},
			start:  object{"type": "text", "text": ""},
			deltas: []object{{"type": "text_delta", "text": out.text}},
		})
	}
	for _, c := range out.calls {
		blocks = append(blocks, replyPart{
			whole:  object{"type": "tool_use", "id": c.id("toolu_"), "name": c.name, "input": c.input()},
			start:  object{"type": "tool_use", "id": c.id("toolu_"), "name": c.name, "input": object{}},
			deltas: c.deltas("input_json_delta", "partial_json"),
		})
	}
	return blocks
}

func answerAnthropic(w http.ResponseWriter, r *review, out reply) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	message := func(content []object, stopReason *string) object {
		return object{
			"id": out.id("msg_"), "type": "message", "role": "assistant", "model": r.model,
			"content": content, "stop_reason": stopReason, "usage": usage,
		}
	}
	blocks, stopReason := anthropicBlocks(r, out), out.stopReason("end_turn", "tool_use")
	events := []object{{"type": "message_start", "message": message([]object{}, nil)}}
	events = append(events, partEvents(blocks, "type", "content_block", "_")...)
	events = append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": usage},
		object{"type": "message_stop"})
	switch {
	case r.protocol == bedrockProtocol && r.streams():
		for _, event := range events {
			writeAWSFrame(w, "event", "chunk", object{"bytes": encode(event)})
		}
	case r.body.is("stream"):
		writeSSE(w, events...)
	default:
		writeJSON(w, http.StatusOK, message(wholes(blocks), &stopReason))
	}
}
