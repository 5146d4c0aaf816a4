package providertest

import "net/http"

func messageItem(out reply) replyPart {
	part := func(text string) object {
		return object{"type": "output_text", "text": text, "annotations": []object{}}
	}
	item := func(status string, content []object) object {
		return object{"type": "message", "id": out.id("msg_"), "role": "assistant", "status": status, "content": content}
	}
	return replyPart{
		whole: item("completed", []object{part(out.text)}),
		start: item("in_progress", []object{}),
		deltas: []object{
			{"type": "response.content_part.added", "content_index": 0, "part": part("")},
			{"type": "response.output_text.delta", "content_index": 0, "delta": out.text},
			{"type": "response.output_text.done", "content_index": 0, "text": out.text},
			{"type": "response.content_part.done", "content_index": 0, "part": part(out.text)},
		},
	}
}

func callItem(c call) replyPart {
	item := func(status, arguments string) object {
		return object{
			"type": "function_call", "id": c.id("fc_"), "call_id": c.id("call_"),
			"name": c.name, "status": status, "arguments": arguments,
		}
	}
	events := c.deltas("response.function_call_arguments.delta", "delta")
	done := object{"type": "response.function_call_arguments.done", "name": c.name, "arguments": c.arguments}
	return replyPart{item("completed", c.arguments), item("in_progress", ""), append(events, done)}
}

func responseObject(r *review, id, status string, output []object) object {
	return object{"id": id, "object": "response", "created_at": 1, "model": r.model, "status": status, "output": output}
}

func responseCreated(r *review, id string) object {
	return object{"type": "response.created", "response": responseObject(r, id, "in_progress", []object{})}
}

func answerResponses(w http.ResponseWriter, r *review, out reply) {
	var items []replyPart
	if out.text != "" {
		items = append(items, messageItem(out))
	}
	for _, c := range out.calls {
		items = append(items, callItem(c))
	}
	events := []object{responseCreated(r, out.id("resp_"))}
	for i, item := range items {
		events = append(events, object{"type": "response.output_item.added", "output_index": i, "item": item.start})
		for _, event := range item.deltas {
			event["item_id"], event["output_index"] = item.whole.text("id"), i
			events = append(events, event)
		}
		events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item.whole})
	}
	completed := responseObject(r, out.id("resp_"), "completed", wholes(items))
	if !r.streams() {
		writeJSON(w, http.StatusOK, completed)
		return
	}
	writeResponsesEvents(w, append(events, object{"type": "response.completed", "response": completed}))
}

func writeResponsesEvents(w http.ResponseWriter, events []object) {
	for i, event := range events {
		event["sequence_number"] = i
	}
	writeSSE(w, events...)
}
