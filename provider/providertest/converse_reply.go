package providertest

import "net/http"

func answerConverse(w http.ResponseWriter, r *review, out reply) {
	usage, metrics := object{"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}, object{"latencyMs": 1}
	stopReason := out.stopReason("end_turn", "tool_use")
	if !r.streams() {
		content := []object{}
		if out.text != "" {
			content = append(content, object{"text": out.text})
		}
		for _, c := range out.calls {
			toolUse := object{"toolUseId": c.id("tooluse_"), "name": c.name, "input": c.input()}
			content = append(content, object{"toolUse": toolUse})
		}
		output := object{"message": object{"role": "assistant", "content": content}}
		writeJSON(w, http.StatusOK, object{"output": output, "stopReason": stopReason, "usage": usage, "metrics": metrics})
		return
	}
	send := func(name string, event object) { writeAWSFrame(w, "event", name, event) }
	send("messageStart", object{"role": "assistant"})
	index := 0
	if out.text != "" {
		send("contentBlockDelta", object{"contentBlockIndex": index, "delta": object{"text": out.text}})
		send("contentBlockStop", object{"contentBlockIndex": index})
		index++
	}
	for _, c := range out.calls {
		start := object{"toolUse": object{"toolUseId": c.id("tooluse_"), "name": c.name}}
		send("contentBlockStart", object{"contentBlockIndex": index, "start": start})
		for _, fragment := range c.fragments() {
			delta := object{"toolUse": object{"input": fragment}}
			send("contentBlockDelta", object{"contentBlockIndex": index, "delta": delta})
		}
		send("contentBlockStop", object{"contentBlockIndex": index})
		index++
	}
	send("messageStop", object{"stopReason": stopReason})
	send("metadata", object{"usage": usage, "metrics": metrics})
}
