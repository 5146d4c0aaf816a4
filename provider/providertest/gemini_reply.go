package providertest

import (
	"net/http"
	"strings"
)

func geminiParts(r *review, out reply) []object {
	parts := []object{}
	if out.text != "" {
		parts = append(parts, object{"text": out.text})
	}
	for i, c := range out.calls {
		function := object{"name": c.name, "args": c.input()}
		if !strings.Contains(r.path, "/publishers/") { // Vertex sometimes refuses call ids
			function["id"] = c.id("call_")
		}
		part := object{"functionCall": function}
		if i == 0 {
			part["thoughtSignature"] = out.signature()
		}
		parts = append(parts, part)
	}
	return parts
}

func answerGemini(w http.ResponseWriter, r *review, out reply) {
	candidate := object{"content": object{"role": "model", "parts": geminiParts(r, out)}, "finishReason": "STOP"}
	response := object{"candidates": []object{candidate}, "modelVersion": r.model}
	if r.body.child("request") != nil { // Cloud Code's envelope
		response = object{"response": response}
	}
	if r.streams() {
		writeGeminiStream(w, r, response)
		return
	}
	writeJSON(w, http.StatusOK, response)
}

func writeGeminiStream(w http.ResponseWriter, r *review, chunk object) {
	if r.url.Query().Get("alt") == "sse" {
		writeSSE(w, chunk)
		return
	}
	writeJSON(w, http.StatusOK, []object{chunk})
}
