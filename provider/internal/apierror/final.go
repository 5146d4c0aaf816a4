package apierror

import (
	"net/http"
	"slices"
)

// finalCodes matches the error codes of refusals that no change to the history may work around. The patterns
// run on lines of the form member=value.
var finalCodes = map[Kind]patterns{
	// No list of codes is complete, so these are the words that such codes are made of.
	Moderation: {`=[\w.-]*(polic(y|ies)|safety|unsafe|moderat|filter|guard|prohibit|block(ed|list)|blacklist|censor|` +
		`inspection|sensitiv|flagged|infring|copyright|recitation|pii|privacy|abuse|harm|nsfw|csam|sexual|violen|toxic|` +
		`hate|offensive|inappropriate|jailbreak|injection|risk|banned|complian|responsible_?ai|disallowed_content|` +
		`(content|prompt|input|image|terms|tos|usage)_?` +
		`(violat|reject|restrict|refus|forbid|denied|not_?(allowed|permitted))|` +
		`illegal_?(content|image|text))|=(refusal|refused|language|image_other)\n`},
	Credentials: {`=\w*(api_?key|credit|bill(ing|able)|balance|payment|spend|budget|arrear|country|region_|suspend|` +
		`deactivat|subscription|entitle|usage_not_included|authenticat|unauthorized|permission_denied|access_?denied)|` +
		`=(organization|account|workspace|user_profile|cmek|inference_geo|claude_code)_`},
	ModelOutput: {`=((malformed|unexpected|too_many)_(function|tool)_calls?|no_image|tool_use_failed|` +
		`json_validate_failed|output_parse_failed|malformed_response)\n`},
	RateLimit: {`=\w*(rate_?limit|throttl|quota|resource_exhausted|usage_limit|slow_down|(month|dai)ly_)|` +
		`error_type=token_limit_exceeded`},
	PreviousResponse: {`=(previous_response|thread|resumption)_`},
	Setting:          {`=\w*(model_?not_?found|(unknown|invalid)_model|deployment_?not_?found|header)|availability=`},
}

// finalWords recognizes the same refusals by their wording, for errors that have no such code.
var finalWords = map[Kind]patterns{
	Moderation: {`moderat|content[ _](management )?(filter|risk)|\bsafety\b|flagged|high[ -]risk|` +
		`exists risk|inappropriate|prohibited|unsafe|harmful|\bpolic(y|ies)\b|guidelines|guardrail|` +
		`terms of (use|service)|review (system|team)|(is|input|new)[ _]sensitive|sensitive (content|word|info)|` +
		`censor|content audit|\b(sexual|violen|nsfw)|\bblocked\b|infring|jailbreak|acceptable use|` +
		`personal(ly)? (data|identif|information)|copyright|\bpii\b|prompt injection|hate speech|\btoxic|self.harm|` +
		`\b(was|been) filtered|banned (key)?word|word (is )?banned|violates our|(can.t|cannot) (assist|help) with|` +
		`敏感|不安全|违规|审核|不合规|ポリシー|정책|политик|richtlinie|politique|política`},
	RateLimit: {`rate[ _-]?limit|throttl|quota|per (min|day|hour|sec)|\b[tr]p[md]\b|try again in|` +
		`please wait|too many requests|usage limit|reached (the|your) limit|\b(dai|week|month|hour)ly\b|` +
		`concurrenc|(free|available|insufficient|enough|out of) memory|额度|限流|频[率繁]`},
	Credentials: {`api[ _-]?key|credential|\bcredits?\b|billing|payment|\bbalance\b|\bfunds\b|\bafford|` +
		`spend(ing)? limit|budget (has|is|exc)|extra usage|subscription|(security|access|bearer|auth\w*) token|` +
		`request signature|(organi[sz]ation|account|workspace)( \w+){0,4} (verif|dis|sus|deact|inactive|` +
		`on hold|good standing|expired|locked|banned|overdue|activated)|` +
		`(verify|activate|upgrade) your|consumer terms|your (plan|trial)|` +
		`countr(y|ies)|location is not supported|^invalid token\W*$|余额`},
	ModelOutput: {`model('s)? (\w+ ){0,2}(produced|generated|output|returned)|failed_generation|` +
		`failed to (call a function|generate|parse (\w+ ){0,3}(output|generation))|(generated|model) (json|output|response)`},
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
	busyWords            = pattern(`unavailable|overload|\bloading|capacity|busy|maintenance`)
	precondition         = pattern(`=failed_precondition`)
	// unknownModel outweighs other words, since a model's name may have any in it, such as "moderation".
	unknownModel = pattern(`(model|deployment)\b([^.\n]|\.\S){0,120}(does not exist|not found|is not available)|` +
		`(unknown|no such|invalid) (model|deployment)\b|not a valid model`)
	// incidental matches quoted names and the markup of an HTML error page. These may contain words such as
	// "policy" by chance.
	incidental = pattern(`['"\x60][\w.-]+['"\x60]|<(a|p|div|footer|small)\b.*`)
	// safetyPhrase matches what means moderation even there, and in a code that a message quotes.
	safetyPhrase = pattern(`content[ _](safety|polic|block(ed|list)|filter)|(?-i:\bSAFETY)`)
	// outsidePath matches a path into the request's tools or settings, which are outside the history.
	outsidePath = pattern(`\b(tools|functions|function_?declarations|toolConfig|generation_?config|` +
		`inferenceConfig|text\.format)[.\[/][\w\[]|(^|\n)tools: |function\.parameters|` +
		`param=(user\b|seed|tools|top_|model|max_|reasoning\b|stream|include|store|service_tier|text\b|stop|metadata)`)
	settingWords = pattern(`schema for|(function|tool|json|input|response)[ _]schema|` +
		`response[ _](format|mime|modalit)|tool[ _]choice|parallel_tool_calls|temperature|\btop_[pk]\b|` +
		`reasoning[ ._]effort|stream_options|tool ['"\x60][\w.-]+['"\x60] is not|hosted tool|support tools|` +
		`(request|beta|required|missing|http|\x60|\w-\w+\W?) headers?\b|headers? (is|are|\W?\w+-\w)|(^|[^/\w-])x-\w+-\w|` +
		`valid model|model (id\w*|name|parameter)|model is not supported|` +
		`on-demand throughput|(model|template) \S*\W*(does not exist|not found)|` +
		`max(imum )?_?(completion[ _]?|output[ _]?|new_)?tokens|num_predict|budget_tokens`)
)

// decideFinal decides whether the error is final: first by its codes, then by its status, and last by its
// words. A code that names a fault of the history outweighs the words. The exception is words about
// moderation, because a provider may report a flagged image with the code for an invalid one.
func (e *Error) decideFinal(said errorText, text string, hasHistoryCode bool) {
	status := e.statusInStream(said, text)
	coded, worded := rank(finalCodes, said.codes), rank(finalWords, incidental.Replace(text, " "))
	if safetyPhrase.MatchString(text) {
		worded = append(worded, Moderation)
	}
	e.SafetyStop = slices.Contains(coded, Moderation) ||
		invalidPrompt.MatchString(said.codes) && !typed.MatchString(said.codes)
	namesHistory := e.Positions != nil || e.Kind != Unknown
	kind := e.Kind
	e.Specific = e.Specific && status < http.StatusInternalServerError && !e.Transient
	switch {
	case !e.SafetyStop && e.Positions == nil && unknownModel.MatchString(text) &&
		status < http.StatusInternalServerError && kind != MissingItem && kind != NoMedia:
		kind = Setting
	case e.SafetyStop, status == http.StatusUnavailableForLegalReasons,
		slices.Contains(worded, Moderation) && coded == nil && (!hasHistoryCode || kind != Tokens):
		kind = Moderation
	case status == http.StatusTooManyRequests:
		kind = RateLimit
	case status >= http.StatusServiceUnavailable && (status != http.StatusInsufficientStorage || kind != Bytes),
		slices.Contains(passing, status):
		kind = Outage
	case coded != nil:
		kind = coded[0]
	case precondition.MatchString(said.codes) && !said.wraps && !namesHistory: // or it wraps another, which decides
		kind = Credentials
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
		e.Bare = e.Status == http.StatusInternalServerError && !e.Transient && !busyWords.MatchString(text)
	// These are about the history, even if they mention max_tokens or a tool.
	case e.Positions != nil, kind == Tokens, kind == MessageCount, kind == ExpiredState:
		return
	case kind == Setting, outsidePath.MatchString(text), settingWords.MatchString(text):
		kind = Setting
	case namesHistory, slices.Contains(aboutTheBody, status):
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

var (
	// aboutTheBody lists the statuses that may mean a bad history even if the error names none.
	aboutTheBody = []int{http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}
	// passing lists the statuses below 500 that say when a request came, and not what was in it. 499 is a client
	// that has left.
	passing = []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusLocked, http.StatusTooEarly, 499}
)
