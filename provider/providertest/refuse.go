package providertest

import (
	"cmp"
	"net/http"
	"strings"
)

// errorNames holds the name that each API gives to one HTTP status.
type errorNames struct{ anthropic, openAI, google, bedrock string }

func namesOf(status int) errorNames {
	const statusOverloaded, invalid = 529, "invalid_request_error"
	switch status {
	case http.StatusUnauthorized:
		return errorNames{"authentication_error", invalid, "UNAUTHENTICATED", "UnrecognizedClientException"}
	case http.StatusForbidden:
		return errorNames{"permission_error", invalid, "PERMISSION_DENIED", "AccessDeniedException"}
	case http.StatusNotFound:
		return errorNames{"not_found_error", invalid, "NOT_FOUND", "ResourceNotFoundException"}
	case http.StatusTooManyRequests:
		return errorNames{"rate_limit_error", "rate_limit_error", "RESOURCE_EXHAUSTED", "ThrottlingException"}
	case http.StatusServiceUnavailable, statusOverloaded:
		return errorNames{"overloaded_error", "server_error", "UNAVAILABLE", "ServiceUnavailableException"}
	}
	if status >= http.StatusInternalServerError {
		return errorNames{"api_error", "server_error", "INTERNAL", "InternalServerException"}
	}
	return errorNames{invalid, invalid, "INVALID_ARGUMENT", "ValidationException"}
}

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

func (r *review) writeRefusal(w http.ResponseWriter, refusal *Refusal) {
	if r.protocol == bedrockProtocol {
		w.Header().Set("X-Amzn-Errortype", namesOf(refusal.Status).bedrock)
	}
	writeJSON(w, refusal.Status, r.errorBody(refusal))
}

// streamRefusal sends a refusal inside a stream, whose status is 200.
func (r *review) streamRefusal(w http.ResponseWriter, refusal *Refusal) {
	switch body := r.errorBody(refusal); r.protocol {
	case bedrockProtocol:
		name := namesOf(refusal.Status).bedrock
		writeAWSFrame(w, "exception", strings.ToLower(name[:1])+name[1:], body)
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
