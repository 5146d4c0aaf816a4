package providertest

import (
	"net/http"
	"regexp"
	"strings"
)

// An api is one endpoint.
type api struct {
	paths    *regexp.Regexp
	purpose  purpose
	check    func(*review)
	answer   func(http.ResponseWriter, *review, reply)
	protocol protocol
}

// A purpose is what an endpoint does with a history. Only generating endpoints follow a script.
type purpose int

const (
	generating purpose = iota
	counting
	compacting
)

var re = regexp.MustCompile

// apis lists the endpoints. A request goes to the first whose path matches.
var apis = []api{
	{re(`/converse(-stream)?$`), generating, checkConverse, answerConverse, bedrockProtocol},
	{re(`/invoke(-with-response-stream)?$`), generating, checkAnthropic, answerAnthropic, bedrockProtocol},
	{re(`/model/.+/count-tokens$`), counting, checkBedrockCount, answerCount, bedrockProtocol},
	{re(`/messages/count_tokens$`), counting, checkAnthropic, answerCount, anthropicProtocol},
	{re(`/count-tokens:rawPredict$`), counting, checkAnthropic, answerCount, anthropicProtocol},
	{re(`/messages$|:(streamR|r)awPredict$`), generating, checkAnthropic, answerAnthropic, anthropicProtocol},
	{re(`/(chat|agents)/completions$`), generating, checkChat, answerChat, chatProtocol},
	{re(`/responses$`), generating, checkResponses, answerResponses, responsesProtocol},
	{re(`/responses/compact$`), compacting, checkResponses, answerResponses, responsesProtocol},
	{re(`/responses/input_tokens$`), counting, checkResponses, answerCount, responsesProtocol},
	{re(`:(streamG|g)enerateContent$`), generating, checkGemini, answerGemini, googleProtocol},
	{re(`:countTokens$`), counting, checkGeminiCount, answerCount, googleProtocol},
	{re(`/interactions(:createPerUserQuota)?$`), generating, checkInteractions, answerInteractions, interactionsProtocol},
	{re(`/api/chat$`), generating, checkOllama, answerOllama, ollamaProtocol},
}

// A protocol is how a family of endpoints streams and reports errors.
type protocol int

const (
	chatProtocol protocol = iota // also for a path that no endpoint has
	anthropicProtocol
	bedrockProtocol
	responsesProtocol
	googleProtocol
	interactionsProtocol
	ollamaProtocol
)

// streams reports whether the request asks for a stream.
func (r *review) streams() bool {
	switch r.protocol {
	case bedrockProtocol:
		return strings.HasSuffix(r.path, "-stream")
	case googleProtocol:
		return strings.HasSuffix(r.path, ":streamGenerateContent")
	case ollamaProtocol:
		return r.body["stream"] != false
	default:
		return r.body.is("stream")
	}
}
