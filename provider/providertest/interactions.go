package providertest

import "slices"

// The API gives this one message for most faults in a history, so only [Refusal.Constraint] tells them
// apart.
const invalidArgument = "Request contains an invalid argument."

var interactionsImage = re(`^$|^image/(png|jpeg|webp|gif|heic|heif|bmp|tiff)$`)

func checkInteractions(r *review) {
	steps := repeatedField(r.body, "input")
	stateful := !r.body.empty("previous_interaction_id") || !r.body.empty("cached_content")
	for _, step := range steps {
		r.refuseIfStale(step.text("signature"), staleGeminiSignature)
		if step.kind() == "function_call" && step.child("arguments") == nil {
			r.refuse("interactions/arguments", invalidArgument)
		}
		for _, content := range slices.Concat([]object{step}, step.list("content"), step.list("result")) {
			if mediaType := content.text("mime_type"); content.kind() == "image" && content.has("data") {
				r.checkGoogleImage(mediaType, content.text("data"), !interactionsImage.MatchString(mediaType))
			}
		}
	}
	r.interactionsPairing(steps, stateful)
	if !stateful && r.version(geminiModel) >= 30 {
		r.interactionsCurrentTurn(steps)
	}
	r.checkNames(interactionsNames, true)
}

func (r *review) interactionsPairing(steps []object, stateful bool) {
	var unanswered, parallel []string
	for _, step := range steps {
		switch step.kind() {
		case "function_call":
			id := step.text("id")
			if id != "" && slices.Contains(parallel, id) {
				r.refuse("interactions/duplicate-call-id", invalidArgument)
			}
			unanswered, parallel = append(unanswered, id), append(parallel, id)
		case "function_result":
			if i := slices.Index(unanswered, step.text("call_id")); i >= 0 {
				unanswered = slices.Delete(unanswered, i, i+1)
			} else if !stateful {
				r.refuse("interactions/orphan-result", invalidArgument)
			}
			parallel = nil
		case "user_input", "system_input":
			parallel = nil
		}
	}
	if len(unanswered) > 0 && r.body.empty("continuation_token") {
		r.refuse("interactions/unanswered-call", invalidArgument)
	}
}

// interactionsCurrentTurn requires a signature in each reply with calls since the user last spoke.
func (r *review) interactionsCurrentTurn(steps []object) {
	var calls, signed bool
	// The start of the history ends the search as a prompt would.
	for _, step := range slices.Backward(append([]object{{"type": "user_input"}}, steps...)) {
		switch kind := step.kind(); kind {
		case "function_call", "thought":
			calls, signed = calls || kind == "function_call", signed || !step.empty("signature")
		case "function_result", "user_input":
			if calls && !signed {
				r.refuse("interactions/signature-missing", missingThoughtSignature)
			}
			if kind == "user_input" {
				return
			}
			calls, signed = false, false
		}
	}
}
