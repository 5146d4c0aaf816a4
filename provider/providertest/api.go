package providertest

import (
	"net/http"
	"regexp"
	"strings"
)

// An api is one endpoint.
type api struct {
	path   *regexp.Regexp
	job    job
	check  func(*review)
	answer func(http.ResponseWriter, *review, reply)
	dialect
}

// A job is what an endpoint does with a history. Only generating follows a script.
type job int

const (
	generating job = iota
	counting
	compacting
)

var apis = []api{
	{regexp.MustCompile(`/converse(-stream)?$`), generating, checkConverse, answerConverse, bedrockDialect},
	{regexp.MustCompile(`/invoke(-with-response-stream)?$`), generating, checkAnthropic, answerAnthropic, bedrockDialect},
	{regexp.MustCompile(`/model/.+/count-tokens$`), counting, checkBedrockCount, countAsBedrock, bedrockDialect},
	{regexp.MustCompile(`/messages/count_tokens$|/count-tokens:rawPredict$`), counting, checkAnthropic, countAsAnthropic, anthropicDialect},
	{regexp.MustCompile(`/messages$|:(streamR|r)awPredict$`), generating, checkAnthropic, answerAnthropic, anthropicDialect},
	{regexp.MustCompile(`/(chat|agents)/completions$`), generating, checkChat, answerChat, chatDialect},
	{regexp.MustCompile(`/responses$`), generating, checkResponses, answerResponses, responsesDialect},
	{regexp.MustCompile(`/responses/compact$`), compacting, checkResponses, answerResponses, responsesDialect},
	{regexp.MustCompile(`/responses/input_tokens$`), counting, checkResponses, countAsOpenAI, responsesDialect},
	{regexp.MustCompile(`:(streamG|g)enerateContent$`), generating, checkGemini, answerGemini, googleDialect},
	{regexp.MustCompile(`:countTokens$`), counting, checkGeminiCount, countAsGoogle, googleDialect},
	{regexp.MustCompile(`/interactions(:createPerUserQuota)?$`), generating, checkInteractions, answerInteractions, interactionsDialect},
	{regexp.MustCompile(`/api/chat$`), generating, checkOllama, answerOllama, ollamaDialect},
}

// A dialect is how a family of endpoints streams and refuses.
type dialect struct {
	streams        func(*review) bool
	refuse         func(http.ResponseWriter, *Refusal)
	refuseInStream func(http.ResponseWriter, *review, *Refusal)
	overLimit      func(*review, excess)
}

var (
	anthropicDialect    = dialect{asksForStream, refuseAsAnthropic, refuseInAnthropicStream, overAnthropicLimit}
	bedrockDialect      = dialect{bedrockStreams, refuseAsBedrock, refuseInBedrockStream, overBedrockLimit}
	chatDialect         = dialect{asksForStream, refuseAsOpenAI, refuseInChatStream, overChatLimit}
	responsesDialect    = dialect{asksForStream, refuseAsOpenAI, refuseInResponsesStream, overResponsesLimit}
	googleDialect       = dialect{geminiStreams, refuseAsGoogle, refuseInGeminiStream, overGeminiLimit}
	interactionsDialect = dialect{asksForStream, refuseAsInteractions, refuseInInteractionsStream, overGeminiLimit}
	ollamaDialect       = dialect{ollamaStreams, refuseAsOllama, refuseInOllamaStream, overOllamaLimit}
)

func asksForStream(r *review) bool { return r.body.is("stream") }

func bedrockStreams(r *review) bool { return strings.HasSuffix(r.path, "-stream") }

func geminiStreams(r *review) bool { return strings.HasSuffix(r.path, ":streamGenerateContent") }

func ollamaStreams(r *review) bool { return r.body["stream"] != false }
