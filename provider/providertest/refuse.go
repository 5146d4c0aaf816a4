package providertest

import (
	"cmp"
	"net/http"
	"strings"
)

// errorNames are what each API calls a status.
type errorNames struct{ anthropic, openAI, google, bedrock string }

var (
	invalidRequest = errorNames{"invalid_request_error", "invalid_request_error", "INVALID_ARGUMENT", "ValidationException"}
	serverError    = errorNames{"api_error", "server_error", "INTERNAL", "InternalServerException"}
	overloaded     = errorNames{"overloaded_error", "server_error", "UNAVAILABLE", "ServiceUnavailableException"}
)

func namesOf(status int) errorNames {
	const statusOverloaded = 529
	switch status {
	case http.StatusUnauthorized:
		return errorNames{"authentication_error", "invalid_request_error", "UNAUTHENTICATED", "UnrecognizedClientException"}
	case http.StatusForbidden:
		return errorNames{"permission_error", "invalid_request_error", "PERMISSION_DENIED", "AccessDeniedException"}
	case http.StatusNotFound:
		return errorNames{"not_found_error", "invalid_request_error", "NOT_FOUND", "ResourceNotFoundException"}
	case http.StatusTooManyRequests:
		return errorNames{"rate_limit_error", "rate_limit_error", "RESOURCE_EXHAUSTED", "ThrottlingException"}
	case http.StatusServiceUnavailable, statusOverloaded:
		return overloaded
	}
	if status >= http.StatusInternalServerError {
		return serverError
	}
	return invalidRequest
}

func anthropicError(refusal *Refusal) object {
	kind := namesOf(refusal.Status).anthropic
	if refusal.Status == http.StatusRequestEntityTooLarge && refusal.Constraint != tokensLimit {
		kind = "request_too_large"
	}
	return object{"type": "error", "error": object{"type": kind, "message": refusal.Message}}
}

func refuseAsAnthropic(w http.ResponseWriter, refusal *Refusal) {
	writeJSON(w, refusal.Status, anthropicError(refusal))
}

func refuseInAnthropicStream(w http.ResponseWriter, _ *review, refusal *Refusal) {
	writeSSE(w, anthropicError(refusal))
}

func refuseAsBedrock(w http.ResponseWriter, refusal *Refusal) {
	w.Header().Set("X-Amzn-Errortype", namesOf(refusal.Status).bedrock)
	writeJSON(w, refusal.Status, object{"message": refusal.Message})
}

func refuseInBedrockStream(w http.ResponseWriter, _ *review, refusal *Refusal) {
	name := namesOf(refusal.Status).bedrock
	writeAWSFrame(w, "exception", strings.ToLower(name[:1])+name[1:], object{"message": refusal.Message})
}

func openAIError(refusal *Refusal) object {
	detail := object{"message": refusal.Message, "type": namesOf(refusal.Status).openAI, "param": nil, "code": nil}
	switch {
	case refusal.Constraint == staleEncryptedContent:
		detail["code"] = "invalid_encrypted_content"
	case refusal.Constraint == tokensLimit:
		detail["code"] = "context_length_exceeded"
	case refusal.Status == http.StatusTooManyRequests:
		detail["code"] = "rate_limit_exceeded"
	}
	return detail
}

func refuseAsOpenAI(w http.ResponseWriter, refusal *Refusal) {
	writeJSON(w, refusal.Status, object{"error": openAIError(refusal)})
}

func refuseInChatStream(w http.ResponseWriter, _ *review, refusal *Refusal) {
	writeSSE(w, object{"error": openAIError(refusal)})
}

func refuseInResponsesStream(w http.ResponseWriter, r *review, refusal *Refusal) {
	detail := openAIError(refusal)
	code := cmp.Or(detail.text("code"), detail.kind())
	failed := responseObject(r, "resp_1", "failed", []object{})
	failed["error"] = object{"code": code, "message": refusal.Message}
	writeResponsesEvents(w, []object{
		{"type": "response.created", "response": responseObject(r, "resp_1", "in_progress", []object{})},
		// Clients look for the error either in the event itself or in its member.
		{"type": "error", "code": code, "message": refusal.Message, "param": nil, "error": detail},
		{"type": "response.failed", "response": failed},
	})
}

func googleError(refusal *Refusal) object {
	return object{"error": object{"code": refusal.Status, "message": refusal.Message, "status": namesOf(refusal.Status).google}}
}

func refuseAsGoogle(w http.ResponseWriter, refusal *Refusal) {
	writeJSON(w, refusal.Status, googleError(refusal))
}

func refuseInGeminiStream(w http.ResponseWriter, r *review, refusal *Refusal) {
	writeGeminiStream(w, r, googleError(refusal))
}

func refuseAsOllama(w http.ResponseWriter, refusal *Refusal) {
	writeJSON(w, refusal.Status, object{"error": refusal.Message})
}

func refuseInOllamaStream(w http.ResponseWriter, _ *review, refusal *Refusal) {
	writeNDJSON(w, object{"error": refusal.Message})
}
