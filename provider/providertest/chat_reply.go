package providertest

import (
	"io"
	"net/http"
)

// chatMessage returns the message of a reply, without its calls. If there are calls, it includes the
// reasoning that the provider expects to be sent back with them.
func chatMessage(r *review, out reply) object {
	message := object{"role": "assistant", "content": out.text}
	if len(out.calls) == 0 {
		return message
	}
	if out.text == "" {
		message["content"] = nil
	}
	switch {
	case r.atMoonshot() || r.hostedBy("deepseek.com"):
		message["reasoning_content"] = reasoning
	case r.atOpenRouter() && r.modelIs("gemini"):
		detail := object{"type": "reasoning.encrypted", "format": "google-gemini-v1", "data": out.signature()}
		message["reasoning_details"] = []object{detail}
	}
	return message
}

func chatCall(r *review, out reply, i int, arguments string) object {
	c := out.calls[i]
	entry := object{"id": c.id("call_"), "type": "function", "function": object{"name": c.name, "arguments": arguments}}
	if r.atMistral() {
		entry["id"] = c.id("")
	}
	if i == 0 && r.hostedBy("googleapis.com") {
		entry["extra_content"] = object{"google": object{"thought_signature": out.signature()}}
	}
	return entry
}

func answerChat(w http.ResponseWriter, r *review, out reply) {
	completion := func(kind string, choice object) object {
		choice["index"] = 0
		return object{"id": out.id("chatcmpl-"), "object": kind, "created": 1, "model": r.model, "choices": []object{choice}}
	}
	message, finishReason := chatMessage(r, out), out.stopReason("stop", "tool_calls")
	if !r.streams() {
		var calls []object
		for i, c := range out.calls {
			calls = append(calls, chatCall(r, out, i, c.arguments))
		}
		if len(calls) > 0 {
			message["tool_calls"] = calls
		}
		writeJSON(w, http.StatusOK, completion("chat.completion", object{"message": message, "finish_reason": finishReason}))
		return
	}
	send := func(choice object) { writeSSE(w, completion("chat.completion.chunk", choice)) }
	sendCall := func(i int, entry object) {
		entry["index"] = i
		send(object{"delta": object{"tool_calls": []object{entry}}})
	}
	send(object{"delta": message})
	for i, c := range out.calls {
		sendCall(i, chatCall(r, out, i, ""))
		for _, fragment := range c.fragments() {
			sendCall(i, object{"function": object{"arguments": fragment}})
		}
	}
	send(object{"delta": object{}, "finish_reason": finishReason})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
