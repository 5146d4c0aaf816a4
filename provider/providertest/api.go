package providertest

import (
	"net/http"
	"regexp"
	"strings"
)

// An api is one endpoint.
type api struct {
	path    *regexp.Regexp
	purpose purpose
	check   func(*review)
	answer  func(http.ResponseWriter, *review, reply)
	protocol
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
	{re(`/model/.+/count-tokens$`), counting, checkBedrockCount, countAsBedrock, bedrockProtocol},
	{re(`/messages/count_tokens$`), counting, checkAnthropic, countAsAnthropic, anthropicProtocol},
	{re(`/count-tokens:rawPredict$`), counting, checkAnthropic, countAsAnthropic, anthropicProtocol},
	{re(`/messages$|:(streamR|r)awPredict$`), generating, checkAnthropic, answerAnthropic, anthropicProtocol},
	{re(`/(chat|agents)/completions$`), generating, checkChat, answerChat, chatProtocol},
	{re(`/responses$`), generating, checkResponses, answerResponses, responsesProtocol},
	{re(`/responses/compact$`), compacting, checkResponses, answerResponses, responsesProtocol},
	{re(`/responses/input_tokens$`), counting, checkResponses, countAsOpenAI, responsesProtocol},
	{re(`:(streamG|g)enerateContent$`), generating, checkGemini, answerGemini, googleProtocol},
	{re(`:countTokens$`), counting, checkGeminiCount, countAsGoogle, googleProtocol},
	{re(`/interactions(:createPerUserQuota)?$`), generating, checkInteractions, answerInteractions, interactionsProtocol},
	{re(`/api/chat$`), generating, checkOllama, answerOllama, ollamaProtocol},
}

// A protocol is how a family of endpoints streams and reports errors.
type protocol struct {
	streams        func(*review) bool
	errorBody      func(*Refusal) object
	refuseInStream func(http.ResponseWriter, *review, *Refusal)
	overLimit      func(*review, excess)
}

var (
	anthropicProtocol    = protocol{asksForStream, anthropicError, refuseInAnthropicStream, overAnthropicLimit}
	bedrockProtocol      = protocol{bedrockStreams, bedrockError, refuseInBedrockStream, overBedrockLimit}
	chatProtocol         = protocol{asksForStream, openAIError, refuseInChatStream, overChatLimit}
	responsesProtocol    = protocol{asksForStream, openAIError, refuseInResponsesStream, overResponsesLimit}
	googleProtocol       = protocol{geminiStreams, googleError, refuseInGeminiStream, overGeminiLimit}
	interactionsProtocol = protocol{asksForStream, interactionsError, refuseInInteractionsStream, overGeminiLimit}
	ollamaProtocol       = protocol{ollamaStreams, ollamaError, refuseInOllamaStream, overOllamaLimit}
)

func asksForStream(r *review) bool { return r.body.is("stream") }

func bedrockStreams(r *review) bool { return strings.HasSuffix(r.path, "-stream") }

func geminiStreams(r *review) bool { return strings.HasSuffix(r.path, ":streamGenerateContent") }

func ollamaStreams(r *review) bool { return r.body["stream"] != false }
