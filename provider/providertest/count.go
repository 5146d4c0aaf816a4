package providertest

import (
	"encoding/base64"
	"net/http"
	"strings"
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

// countAsAnthropic answers with an estimate if the server has a script or limits. Otherwise it gives a
// fixed answer, which users' tests rely on.
func countAsAnthropic(w http.ResponseWriter, r *review, out reply) {
	switch {
	case r.estimating:
		writeJSON(w, http.StatusOK, object{"input_tokens": r.measure().tokens()})
	case strings.HasSuffix(r.path, "/count_tokens"):
		writeJSON(w, http.StatusOK, object{"input_tokens": 1})
	default:
		answerAnthropic(w, r, out)
	}
}

func countAsBedrock(w http.ResponseWriter, r *review, _ reply) {
	writeJSON(w, http.StatusOK, object{"inputTokens": r.measure().tokens()})
}

func countAsGoogle(w http.ResponseWriter, r *review, _ reply) {
	writeJSON(w, http.StatusOK, object{"totalTokens": r.measure().tokens()})
}

func countAsOpenAI(w http.ResponseWriter, r *review, _ reply) {
	writeJSON(w, http.StatusOK, object{"object": "response.input_tokens", "input_tokens": r.measure().tokens()})
}
