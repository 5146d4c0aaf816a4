package providertest

import "net/http"

// A replyItem is an item of a Responses reply, whole and as a stream builds it.
type replyItem struct {
	whole, start object
	events       []object
}

func messageItem(out reply) replyItem {
	part := func(text string) object {
		return object{"type": "output_text", "text": text, "annotations": []object{}}
	}
	item := func(status string, content []object) object {
		return object{"type": "message", "id": out.id("msg_"), "role": "assistant", "status": status, "content": content}
	}
	return replyItem{
		whole: item("completed", []object{part(out.text)}),
		start: item("in_progress", []object{}),
		events: []object{
			{"type": "response.content_part.added", "content_index": 0, "part": part("")},
			{"type": "response.output_text.delta", "content_index": 0, "delta": out.text},
			{"type": "response.output_text.done", "content_index": 0, "text": out.text},
			{"type": "response.content_part.done", "content_index": 0, "part": part(out.text)},
		},
	}
}

func callItem(c call) replyItem {
	item := func(status, arguments string) object {
		return object{"type": "function_call", "id": c.id("fc_"), "call_id": c.id("call_"), "name": c.name, "status": status, "arguments": arguments}
	}
	var events []object
	for _, fragment := range c.fragments() {
		events = append(events, object{"type": "response.function_call_arguments.delta", "delta": fragment})
	}
	events = append(events, object{"type": "response.function_call_arguments.done", "name": c.name, "arguments": c.arguments})
	return replyItem{item("completed", c.arguments), item("in_progress", ""), events}
}

func responseObject(r *review, id, status string, output []object) object {
	return object{"id": id, "object": "response", "created_at": 1, "model": r.model, "status": status, "output": output}
}

func answerResponses(w http.ResponseWriter, r *review, out reply) {
	var items []replyItem
	if out.text != "" {
		items = append(items, messageItem(out))
	}
	for _, c := range out.calls {
		items = append(items, callItem(c))
	}
	output := []object{}
	events := []object{{"type": "response.created", "response": responseObject(r, out.id("resp_"), "in_progress", []object{})}}
	for i, item := range items {
		output = append(output, item.whole)
		events = append(events, object{"type": "response.output_item.added", "output_index": i, "item": item.start})
		for _, event := range item.events {
			event["item_id"], event["output_index"] = item.whole.text("id"), i
			events = append(events, event)
		}
		events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item.whole})
	}
	completed := responseObject(r, out.id("resp_"), "completed", output)
	if !asksForStream(r) {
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
