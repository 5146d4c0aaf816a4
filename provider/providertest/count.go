package providertest

import (
	"encoding/base64"
	"net/http"
)

// A request to count tokens wraps an ordinary request. The checks here replace r.body with
// the wrapped request, so that it is the one that is measured.

func checkGeminiCount(r *review) {
	inner := toCamelCase(r.body).child("generateContentRequest")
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

func answerCount(w http.ResponseWriter, r *review, _ reply) {
	tokens := r.measure().tokens()
	writeJSON(w, http.StatusOK, map[protocol]object{
		anthropicProtocol: {"input_tokens": tokens},
		bedrockProtocol:   {"inputTokens": tokens},
		googleProtocol:    {"totalTokens": tokens},
		responsesProtocol: {"object": "response.input_tokens", "input_tokens": tokens},
	}[r.protocol])
}
