package refusal

import (
	"net/http"
	"slices"
	"strings"
)

// classify looks at the status only to rule out. Gateways pass an upstream's 400 on as
// 500 or 502, templates fail with 500, and ids of another login get 401 or 403.
func classify(r *Refusal, text string) (Kind, string) {
	text = strings.TrimSpace(noise.ReplaceAllString(text, " "))
	text = listOfValid.ReplaceAllString(text, "expected")
	path := strings.Join(r.Path, " ")
	kind, subject := firstSign(vetoes, text, path)
	// A proxy's page for 413 may have any word in its footer.
	if kind == RateLimit || kind != Unknown && r.Status != http.StatusRequestEntityTooLarge {
		return kind, subject
	}
	kind, subject = firstSign(signs, text, path)
	isSealed := kind == MissingItem || kind == Undecryptable || kind == ExpiredState || kind == ForeignSignature && sealedWords.MatchString(text)
	switch status := r.Status; {
	case status == http.StatusTooManyRequests || status == statusOverloaded:
		return RateLimit, ""
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && !isSealed, status == http.StatusPaymentRequired:
		return Credentials, ""
	case status == http.StatusUnavailableForLegalReasons:
		return Moderation, ""
	case status == http.StatusInsufficientStorage && kind == Bytes: // a proxy's buffer
		return Bytes, ""
	case status > http.StatusBadGateway, status == http.StatusRequestTimeout:
		return Unknown, ""
	case status == http.StatusRequestEntityTooLarge && !slices.Contains([]Kind{Tokens, MediaCount, MediumBytes, LongValue}, kind):
		return Bytes, ""
	case r.Message >= 0:
	case r.isSetting(kind, text):
		return Setting, ""
	case status >= http.StatusInternalServerError && kind != Tokens && serverFault.MatchString(text):
		return Unknown, ""
	}
	return kind, subject
}

// isSetting is for an error that names no place in the history.
func (r *Refusal) isSetting(kind Kind, text string) bool {
	switch kind {
	case Tokens:
		return onlyOutput.MatchString(text) && !aboutInput.MatchString(text)
	case ExpiredState, Bytes:
		return false
	case Unknown, Member, Type:
		if onlyOutput.MatchString(text) {
			return true
		}
	}
	return r.Outside || settings.MatchString(text)
}

const statusOverloaded = 529

var (
	// noise is the labels that stand on every kind of error, links, and the names of models.
	noise = words(`invalid_request(?:_error)?|\bINVALID_ARGUMENT\b|an invalid argument|invalid_(?:value|type)\b|\.InvalidParameter|bad_?request(?:error)?|ValidationException|validation errors?|` +
		`response\.failed|\bfailed\n|type\.googleapis\.com\S*|param=(?:messages|input|prompt|validation_error)\n|param=|https?://\S+|invalid json payload received|failed to deserialize the json body into the target type|` +
		`[\w.]*\d[\w.]*-(?:[\w.]+-)*(?:vision|image|audio|thinking|reasoning)[\w.-]*`)
	listOfValid = words(`(?:supported (?:values|types)|expected (?:one of|tags))[^\n]*`)
	sealedWords = words(reasoning)
	onlyOutput  = words(`max_?(?:completion_?|output_?|new_)?tokens|(?:output|completion) tokens|budget_tokens|tokens you requested`)
	aboutInput  = words(`context.(?:length|size|limit)|exceeds? (?:\S+ ){0,2}context|prompt|input|messages|got -\d`)
	settings    = words(`schema for|(?:function|tool|json|input|response)[ _]schema|response[ _](?:format|mime|modalit)|tool[ _]choice|parallel_tool_calls|temperature|\btop_[pk]\b|reasoning[ ._]effort|` +
		`\w_settings|stream_options|(?:^|\n)\s*thinking(?:\.\w+)*:|tool ['"\x60][\w.-]+['"\x60] is not|tool type|tool_use_failed|parameter: .(?:messages|input).\.|['"\x60]instructions['"\x60]|` +
		`header is required|required \S+ header|beta header|(?:parser|syntax) ?error`)
	serverFault = words(`internal (?:server )?error (?:while|during|occurred|has)|(?:again|retry) later|temporar|connect(?:ion)? (?:error|re)|load(?:ing)? (?:the )?model|crash|unavailable`)
)

func firstSign(list []sign, text, path string) (Kind, string) {
	for _, s := range list {
		if subject, ok := s.match(text, path); ok {
			return s.kind, subject
		}
	}
	return Unknown, ""
}
