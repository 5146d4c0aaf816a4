package apierror

import (
	"net/http"
	"slices"
)

// finalCodes matches the error codes of refusals that no change to the history may work around. The patterns
// run on lines of the form member=value.
var finalCodes = map[Kind]patterns{
	Moderation: {`=\w*(policy|safety|moderation|content_?filter|guardrail|prohibited|blocklist|censor|` +
		`data_?inspection)|error_type=refusal\b`},
	Credentials: {`=\w*(api_?key|credit|billing|balance|payment|spend|budget|arrear|country|` +
		`usage_not_included|authenticat|permission_denied|access_?denied)|` +
		`=(organization|account|cmek|inference_geo|claude_code)_|=failed_precondition`},
	RateLimit: {`=\w*(rate_?limit|throttl|quota|resource_exhausted|usage_limit|slow_down|(month|dai)ly_)|` +
		`error_type=token_limit_exceeded`},
	PreviousResponse: {`=(previous_response|thread|resumption)_`},
	Setting:          {`=(model_not_found|deploymentnotfound)|availability=`},
}

// finalWords recognizes the same refusals by their wording, for errors that have no such code.
var finalWords = map[Kind]patterns{
	Moderation: {`moderat|content[ _](management )?(filter|risk)|\bsafety\b|flagged|high[ -]risk|` +
		`exists risk|inappropriate|prohibited|unsafe|harmful|\bpolic(y|ies)\b|guidelines|guardrail|` +
		`terms of (use|service)|review (system|team)|(is|input|new)[ _]sensitive|sensitive (content|word|info)|` +
		`censor|content audit|\b(sexual|violen|nsfw)|(content|prompt|request|image)( \w+){0,2} blocked|` +
		`copyright|敏感|不安全|违规|审核`},
	RateLimit: {`rate[ _-]?limit|throttl|quota|per (min|day|hour|sec)|\b[tr]p[md]\b|try again in|` +
		`please wait|too many requests|usage limit|reached (the|your) limit|\b(dai|week|month|hour)ly\b|` +
		`concurrenc|(free|available|insufficient|enough|out of) memory|额度|限流|频[率繁]`},
	Credentials: {`api[ _-]?key|credential|\bcredits?\b|billing|payment|\bbalance\b|\bfunds\b|\bafford|` +
		`spend(ing)? limit|budget (has|is|exc)|extra usage|subscription|(security|access|bearer|auth\w*) token|` +
		`request signature|(organi[sz]ation|account) (must be verified|(is|has been) (dis|sus|deact))|` +
		`countr(y|ies)|余额`},
	PreviousResponse: {`previous_(response|message_id|interaction)|previous response (with|not|id)|` +
		`conversation(_id| with id)|cached_?content`},
}

var (
	// OpenAI's code invalid_prompt means moderation. OpenRouter uses that code for ordinary bad requests
	// too, and then adds a member error_type.
	invalidPrompt, typed = pattern(`=invalid_prompt\b`), pattern(`error_type=`)
	statusCode           = pattern(`(?:code|status)=([45]\d\d)\n`)
	serverCode           = pattern(`=\w*(server|api_error|internal|overload|unavailable|timeout|upstream|modelstream)`)
	serverWords          = pattern(`internal (server )?error|try again|unavailable|overloaded|\bloading`)
	// incidental matches quoted names and the markup of an HTML error page. These may contain words such as
	// "policy" by chance.
	incidental = pattern(`['"\x60][\w.-]+['"\x60]|<(a|p|div|footer|small)\b.*`)
	// outsidePath matches a path into the request's tools or settings, which are outside the history.
	outsidePath = pattern(`\b(tools|functions|function_?declarations|toolConfig|generation_?config|` +
		`inferenceConfig|text\.format)[.\[/][\w\[]|function\.parameters|` +
		`param=(tools|top_|model|max_|reasoning\b|stream|include|store|service_tier|text\b|stop|metadata)`)
	settingWords = pattern(`schema for|(function|tool|json|input|response)[ _]schema|` +
		`response[ _](format|mime|modalit)|tool[ _]choice|parallel_tool_calls|temperature|\btop_[pk]\b|` +
		`reasoning[ ._]effort|stream_options|tool ['"\x60][\w.-]+['"\x60] is not|hosted tool|support tools|` +
		`(request|beta|required|\x60) header|header is|valid model|model (id\w*|name)|model is not supported|` +
		`on-demand throughput|(model|template) \S*\W*(does not exist|not found)|` +
		`max_?(completion_?|output_?|new_)?tokens|budget_tokens`)
)

// decideFinal decides whether the error is final: first by its codes, then by its status, and last by its
// words. A code that names a fault of the history outweighs the words. The exception is words about
// moderation, because a provider may report a flagged image with the code for an invalid one.
func (e *Error) decideFinal(said errorText, text string, hasHistoryCode bool) {
	status := e.statusInStream(said, text)
	coded, worded := rank(finalCodes, said.codes), rank(finalWords, incidental.Compiled().ReplaceAllString(text, " "))
	e.SafetyStop = slices.Contains(coded, Moderation) ||
		invalidPrompt.MatchString(said.codes) && !typed.MatchString(said.codes)
	namesHistory := e.Positions != nil || e.Kind != Unknown
	kind := e.Kind
	e.Specific = e.Specific && status < http.StatusInternalServerError && !e.Transient
	switch {
	case e.SafetyStop, status == http.StatusUnavailableForLegalReasons,
		slices.Contains(worded, Moderation) && coded == nil && (!hasHistoryCode || kind != Tokens):
		kind = Moderation
	case status == http.StatusTooManyRequests:
		kind = RateLimit
	case status >= http.StatusServiceUnavailable && (status != http.StatusInsufficientStorage || kind != Bytes),
		status == http.StatusRequestTimeout:
		kind = Outage
	case coded != nil:
		kind = coded[0]
	case status == http.StatusRequestEntityTooLarge && !slices.Contains(worded, RateLimit):
		e.Specific = true
		if !slices.Contains([]Kind{Tokens, MessageCount, MediaCount, AttachmentBytes, LongValue}, kind) {
			e.Kind, e.Hints = Bytes, append([]Kind{Bytes}, e.Hints...)
		}
		return
	case worded != nil && !hasHistoryCode && kind != Undecryptable: // errors about decryption often mention the API key
		kind = worded[0]
	case status == http.StatusUnauthorized && kind == MissingItem: // the item ids belong to another account
		return
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		kind = Credentials
	case status >= http.StatusInternalServerError &&
		(!namesHistory || e.Transient || serverWords.MatchString(text) && e.Positions == nil):
		kind = Outage
	// These are about the history, even if they mention max_tokens or a tool.
	case e.Positions != nil, kind == Tokens, kind == MessageCount, kind == ExpiredState:
		return
	case kind == Setting, outsidePath.MatchString(text), settingWords.MatchString(text):
		kind = Setting
	case namesHistory, !slices.Contains(notAboutTheBody, status):
		return
	}
	e.Kind, e.Final = kind, true
}

// statusInStream returns e.Status, unless that is 200. For such an error inside a stream, it infers the
// status that the error would have had as a response.
func (e *Error) statusInStream(said errorText, text string) int {
	switch code := statusCode.Compiled().FindStringSubmatch(said.codes); {
	case e.Status != http.StatusOK:
		return e.Status
	case code != nil:
		return atoi(code[1])
	case serverCode.MatchString(said.codes), said == errorText{},
		e.Kind == Unknown && (e.Transient || serverWords.MatchString(text)):
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

// notAboutTheBody lists further statuses that are about a request's URL or headers.
var notAboutTheBody = []int{
	http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired, http.StatusGone,
	http.StatusRequestURITooLong, http.StatusMisdirectedRequest, http.StatusUpgradeRequired,
	http.StatusRequestHeaderFieldsTooLarge,
}
