package providertest

import (
	"encoding/json"
	"io"
	"net/http"
)

func interaction(r *review, id, status string) object {
	return object{"id": id, "object": "interaction", "model": r.model, "status": status}
}

func interactionCreated(r *review, id string) object {
	return object{"event_type": "interaction.created", "interaction": interaction(r, id, "in_progress")}
}

func interactionSteps(out reply) (steps []replyPart) {
	if len(out.calls) > 0 {
		steps = append(steps, replyPart{
			object{"type": "thought", "signature": out.signature()}, object{"type": "thought"},
			[]object{{"type": "thought_signature", "signature": out.signature()}},
		})
	}
	if out.text != "" {
		content := []object{{"type": "text", "text": out.text}}
		steps = append(steps, replyPart{
			object{"type": "model_output", "content": content}, object{"type": "model_output"}, content,
		})
	}
	for _, c := range out.calls {
		with := func(arguments json.RawMessage) object {
			return object{"type": "function_call", "id": c.id("call_"), "name": c.name, "arguments": arguments}
		}
		steps = append(steps, replyPart{with(c.input()), with([]byte("{}")), c.deltas("arguments_delta", "arguments")})
	}
	return steps
}

func answerInteractions(w http.ResponseWriter, r *review, out reply) {
	id := out.id("interaction_")
	finished := interaction(r, id, out.stopReason("completed", "requires_action"))
	steps := interactionSteps(out)
	events := append([]object{interactionCreated(r, id)}, partEvents(steps, "event_type", "step", ".")...)
	if r.streams() {
		writeSSE(w, append(events, object{"event_type": "interaction.completed", "interaction": finished})...)
		_, _ = io.WriteString(w, "event: done\ndata: [DONE]\n\n")
		return
	}
	finished["steps"] = wholes(steps)
	writeJSON(w, http.StatusOK, finished)
}
