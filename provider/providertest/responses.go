package providertest

import (
	"net/http"
	"slices"
	"strings"
)

// clientCalls are the item types that the client must answer.
var clientCalls = []string{
	"function_call", "custom_tool_call", "local_shell_call", "shell_call", "apply_patch_call", "computer_call",
}

var itemIDPrefixes = map[string]string{
	"message": "msg", "function_call": "fc", "custom_tool_call": "ctc", "reasoning": "rs",
}

// itemType supplies the type that a message or a reference may leave out.
func itemType(item object) string {
	switch {
	case item.has("type"):
		return item.kind()
	case item.has("role"):
		return "message"
	}
	return "item_reference"
}

func checkResponses(r *review) {
	items := r.body.list("input")
	r.responsesPairing(items)
	var ids []string
	for i, item := range items {
		for _, part := range slices.Concat(item.list("content"), item.list("output")) {
			r.checkImageURL(part.text("image_url"))
		}
		r.refuseIfStale(item.text("encrypted_content"), staleEncryption)
		id := item.text("id")
		r.refuseIfStale(id, Refusal{"stale/item", http.StatusNotFound, "Item with id '" + id + "' not found."})
		if !r.atOpenAI() {
			continue
		}
		r.responsesItem(i, item)
		if itemType(item) == "reasoning" {
			r.responsesReasoning(i, item, items[i+1:])
		}
		if !item.empty("id") {
			ids = append(ids, id)
		}
	}
	r.refuseEach(repeated(ids), "responses/duplicate-item", "Duplicate item found with id %s.")
	r.checkNames(responsesNames, r.atOpenAI())
}

const unstored = "Item with id '%s' not found. Items are not persisted when `store` is set to false."

func (r *review) storageOff() bool { return r.body["store"] == false }

func (r *review) responsesPairing(items []object) {
	stateful := !r.body.empty("previous_response_id") || !r.body.empty("conversation") ||
		!r.storageOff() && slices.ContainsFunc(items, func(item object) bool { return itemType(item) == "item_reference" })
	var calls, unanswered []string
	for _, item := range items {
		kind, id := itemType(item), item.text("call_id")
		if kind == "local_shell_call_output" && id == "" {
			id = item.text("id")
		}
		if slices.Contains(clientCalls, kind) {
			calls = append(calls, id)
			if !item.is("async") {
				unanswered = append(unanswered, id)
			}
		} else if call, isOutput := strings.CutSuffix(kind, "_output"); isOutput && slices.Contains(clientCalls, call) {
			if !stateful && !slices.Contains(calls, id) {
				r.refuse("responses/orphan-output", "No tool call found for function call output with call_id %s.", id)
			}
			unanswered = missingFrom([]string{id}, unanswered)
		}
	}
	r.refuseEach(unanswered, "responses/unanswered-call", "No tool output found for function call %s.")
	r.refuseEach(repeated(calls), "responses/duplicate-call-id", "Duplicate function_call_output for call_id '%s'.")
}

func (r *review) responsesItem(i int, item object) {
	kind, id := itemType(item), item.text("id")
	if prefix, known := itemIDPrefixes[kind]; known && id != "" && (!strings.HasPrefix(id, prefix) || len(id) > 64) {
		r.refuse("responses/item-id",
			"Invalid 'input[%d].id'. Expected an ID that begins with '%s' and has at most 64 characters.", i, prefix)
	}
	if callID := item.text("call_id"); item.has("call_id") && (callID == "" || len(callID) > 64) {
		r.refuse("responses/call-id", "Invalid 'input[%d].call_id'. Expected a non-empty string with maximum length 64.", i)
	}
	if kind == "function_call" && !plainName.MatchString(item.text("name")) {
		r.refuse("responses/call-name", "Invalid 'input[%d].name': string does not match pattern '%s'.", i, plainName)
	}
	if kind == "item_reference" && r.storageOff() {
		r.refuseWith(http.StatusNotFound, "responses/unstored-reference", unstored, id)
	}
	if item.text("role") == "assistant" && len(ofKind(item.list("content"), "input_text")) > 0 {
		r.refuse("responses/part-type", "Invalid value: 'input_text'. Supported values are: 'output_text' and 'refusal'.")
	}
	if item.text("role") == "system" && r.hostedBy("chatgpt.com") {
		r.refuse("codex/system-role", "System messages are not allowed")
	}
}

func (r *review) responsesReasoning(i int, item object, later []object) {
	if !item.empty("content") {
		r.refuse("responses/reasoning-content",
			"Invalid 'input[%d].content': array too long. Expected an array with maximum length 0.", i)
	}
	if !item.empty("status") {
		r.refuse("responses/reasoning-status", "Unknown parameter: 'input[%d].status'.", i)
	}
	id := item.text("id")
	if id == "" {
		return
	}
	if r.storageOff() && item.empty("encrypted_content") {
		r.refuseWith(http.StatusNotFound, "responses/unstored-reasoning", unstored, id)
	}
	next := slices.IndexFunc(later, func(o object) bool { return itemType(o) != "reasoning" })
	if next < 0 || !isModelOutput(later[next]) {
		r.refuse("responses/orphan-reasoning",
			"Item '%s' of type 'reasoning' was provided without its required following item.", id)
	}
}

func isModelOutput(item object) bool {
	if item.has("role") {
		return item.text("role") == "assistant"
	}
	return !strings.HasSuffix(item.kind(), "_output")
}
