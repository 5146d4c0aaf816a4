package providertest

import (
	"encoding/base64"
	"net/http"
)

// A request to count tokens wraps an ordinary request. The checks here replace r.body with
// the wrapped request, so that it is the one that is measured.

func checkGeminiCount(r *review) {
	inner := addCamelCase(r.body).child("generateContentRequest")
	if inner != nil {
		r.body = inner
	}
	checkGemini(r)
}

func checkBedrockCount(r *review) {
	input := r.body.child("input")
	switch {
	case input.child("converse") != nil:
		r.body = input.child("converse")
		checkConverse(r)
	case input.child("invokeModel") != nil:
		data, err := base64.StdEncoding.DecodeString(input.child("invokeModel").text("body"))
		r.body = decodeObject(data)
		if err != nil || r.body == nil {
			r.refuse("any/invalid-json", "input.invokeModel.body is not a valid JSON object in base64")
			return
		}
		checkAnthropic(r)
	default:
		r.refuse("bedrock/count-input", "input must have either converse or invokeModel")
	}
}

// answerCount answers with an estimate. If the server has no script or limits, Anthropic's endpoints give a
// fixed answer instead, which users' tests rely on.
func answerCount(w http.ResponseWriter, r *review, out reply) {
	switch tokens := r.measure().tokens(); {
	case r.protocol == bedrockProtocol:
		writeJSON(w, http.StatusOK, object{"inputTokens": tokens})
	case r.protocol == googleProtocol:
		writeJSON(w, http.StatusOK, object{"totalTokens": tokens})
	case r.protocol == responsesProtocol:
		writeJSON(w, http.StatusOK, object{"object": "response.input_tokens", "input_tokens": tokens})
	case r.estimating:
		writeJSON(w, http.StatusOK, object{"input_tokens": tokens})
	case r.claudeOnVertex():
		answerAnthropic(w, r, out)
	default:
		writeJSON(w, http.StatusOK, object{"input_tokens": 1})
	}
}
