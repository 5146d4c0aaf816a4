package providertest

import "net/http"

func answerOllama(w http.ResponseWriter, r *review, out reply) {
	line := func(message object) object {
		message["role"] = "assistant"
		return object{"model": r.model, "created_at": "1970-01-01T00:00:01Z", "message": message, "done": false}
	}
	last := func(message object) object {
		o := line(message)
		o["done"], o["done_reason"], o["prompt_eval_count"], o["eval_count"] = true, "stop", 1, 1
		return o
	}
	var calls []object
	for i, c := range out.calls {
		function := object{"index": i, "name": c.name, "arguments": c.input()}
		calls = append(calls, object{"id": c.id("call_"), "function": function})
	}
	if !r.streams() {
		message := object{"content": out.text}
		if len(calls) > 0 {
			message["tool_calls"] = calls
		}
		writeJSON(w, http.StatusOK, last(message))
		return
	}
	if out.text != "" {
		writeNDJSON(w, line(object{"content": out.text}))
	}
	for _, c := range calls {
		writeNDJSON(w, line(object{"content": "", "tool_calls": []object{c}}))
	}
	writeNDJSON(w, last(object{"content": ""}))
}
