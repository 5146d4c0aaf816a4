package providertest

import (
	"cmp"
	"net/http"
	"strings"
)

// errorNames holds the name that each API gives to one HTTP status.
type errorNames struct{ anthropic, openAI, google, bedrock string }

const invalidRequest = "invalid_request_error"

var statusNames = map[int]errorNames{
	400: {invalidRequest, invalidRequest, "INVALID_ARGUMENT", "ValidationException"},
	401: {"authentication_error", invalidRequest, "UNAUTHENTICATED", "UnrecognizedClientException"},
	403: {"permission_error", invalidRequest, "PERMISSION_DENIED", "AccessDeniedException"},
	404: {"not_found_error", invalidRequest, "NOT_FOUND", "ResourceNotFoundException"},
	429: {"rate_limit_error", "rate_limit_error", "RESOURCE_EXHAUSTED", "ThrottlingException"},
	500: {"api_error", "server_error", "INTERNAL", "InternalServerException"},
	503: {"overloaded_error", "server_error", "UNAVAILABLE", "ServiceUnavailableException"},
	529: {"overloaded_error", "server_error", "UNAVAILABLE", "ServiceUnavailableException"},
}

// namesOf takes a status that has no names of its own for 400 or 500.
func namesOf(status int) errorNames { return cmp.Or(statusNames[status], statusNames[status/100*100]) }

// errorBody returns a refusal in the error shape of the request's API.
func (r *review) errorBody(refusal *Refusal) object {
	names := namesOf(refusal.Status)
	switch r.protocol {
	case anthropicProtocol:
		if refusal.Status == http.StatusRequestEntityTooLarge && refusal.Constraint != tokensLimit {
			names.anthropic = "request_too_large"
		}
		return object{"type": "error", "error": object{"type": names.anthropic, "message": refusal.Message}}
	case bedrockProtocol:
		return object{"message": refusal.Message}
	case googleProtocol:
		return object{"error": object{"code": refusal.Status, "message": refusal.Message, "status": names.google}}
	case interactionsProtocol:
		if refusal.Status == http.StatusBadRequest {
			names.google = "invalid_request"
		}
		return object{"error": object{"code": strings.ToLower(names.google), "message": refusal.Message}}
	case ollamaProtocol:
		return object{"error": refusal.Message}
	default:
		return object{"error": openAIError(refusal)}
	}
}

func openAIError(refusal *Refusal) object {
	detail := object{"message": refusal.Message, "type": namesOf(refusal.Status).openAI, "param": nil, "code": nil}
	switch {
	case refusal.Constraint == staleEncryption.Constraint:
		detail["code"] = "invalid_encrypted_content"
	case refusal.Constraint == tokensLimit:
		detail["code"] = "context_length_exceeded"
	case refusal.Status == http.StatusTooManyRequests:
		detail["code"] = "rate_limit_exceeded"
	}
	return detail
}

// writeRefusal sends a refusal with its status, or inside a stream, whose status is 200.
func (r *review) writeRefusal(w http.ResponseWriter, refusal *Refusal) {
	body, exception := r.errorBody(refusal), namesOf(refusal.Status).bedrock
	if !r.inStream || !r.streams() {
		if r.protocol == bedrockProtocol {
			w.Header().Set("X-Amzn-Errortype", exception)
		}
		writeJSON(w, refusal.Status, body)
		return
	}
	switch r.protocol {
	case bedrockProtocol:
		writeAWSFrame(w, "exception", strings.ToLower(exception[:1])+exception[1:], body)
	case responsesProtocol:
		detail := openAIError(refusal)
		code := cmp.Or(detail.text("code"), detail.kind())
		failed := responseObject(r, "resp_1", "failed", []object{})
		failed["error"] = object{"code": code, "message": refusal.Message}
		writeResponsesEvents(w, []object{
			responseCreated(r, "resp_1"),
			// Some clients read the error from the event itself, and others from its "error" member.
			{"type": "error", "code": code, "message": refusal.Message, "param": nil, "error": detail},
			{"type": "response.failed", "response": failed},
		})
	case googleProtocol:
		writeGeminiStream(w, r, body)
	case interactionsProtocol:
		writeSSE(w, interactionCreated(r, "interaction_1"), object{"event_type": "error", "error": body["error"]})
	case ollamaProtocol:
		writeNDJSON(w, body)
	default:
		writeSSE(w, body)
	}
}
