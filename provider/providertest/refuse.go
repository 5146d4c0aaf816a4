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

func anthropicError(refusal *Refusal) object {
	kind := namesOf(refusal.Status).anthropic
	if refusal.Status == http.StatusRequestEntityTooLarge && refusal.Constraint != tokensLimit {
		kind = "request_too_large"
	}
	return object{"type": "error", "error": object{"type": kind, "message": refusal.Message}}
}

func refuseInAnthropicStream(w http.ResponseWriter, _ *review, refusal *Refusal) {
	writeSSE(w, anthropicError(refusal))
}

func bedrockError(refusal *Refusal) object { return object{"message": refusal.Message} }

func refuseInBedrockStream(w http.ResponseWriter, _ *review, refusal *Refusal) {
	name := namesOf(refusal.Status).bedrock
	writeAWSFrame(w, "exception", strings.ToLower(name[:1])+name[1:], bedrockError(refusal))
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
	return object{"error": detail}
}

func refuseInChatStream(w http.ResponseWriter, _ *review, refusal *Refusal) {
	writeSSE(w, openAIError(refusal))
}

func refuseInResponsesStream(w http.ResponseWriter, r *review, refusal *Refusal) {
	detail, _ := openAIError(refusal)["error"].(object)
	code := cmp.Or(detail.text("code"), detail.kind())
	failed := responseObject(r, "resp_1", "failed", []object{})
	failed["error"] = object{"code": code, "message": refusal.Message}
	writeResponsesEvents(w, []object{
		responseCreated(r, "resp_1"),
		// Some clients read the error from the event itself, and others from its "error" member.
		{"type": "error", "code": code, "message": refusal.Message, "param": nil, "error": detail},
		{"type": "response.failed", "response": failed},
	})
}

func googleError(refusal *Refusal) object {
	name := namesOf(refusal.Status).google
	return object{"error": object{"code": refusal.Status, "message": refusal.Message, "status": name}}
}

func refuseInGeminiStream(w http.ResponseWriter, r *review, refusal *Refusal) {
	writeGeminiStream(w, r, googleError(refusal))
}

func ollamaError(refusal *Refusal) object { return object{"error": refusal.Message} }

func refuseInOllamaStream(w http.ResponseWriter, _ *review, refusal *Refusal) {
	writeNDJSON(w, ollamaError(refusal))
}
