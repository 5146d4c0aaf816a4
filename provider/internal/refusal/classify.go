package refusal

import (
	"net/http"
	"slices"
	"strings"
)

// classify finds the readings of a text.
func (r *Refusal) classify(text string) {
	text = blamedList.ReplaceAllString(text, "invalid '$1'\n")
	text = strings.TrimSpace(noise.ReplaceAllString(text, " "))
	text = listOfValid.ReplaceAllString(text, "expected")
	path := strings.Join(r.Path, " ")
	r.Kind, r.Subject = r.firstReading(text, path)
	r.IsOpen = !slices.Contains(closed, r.Kind) && r.blamesRequest(text)
	if !r.IsOpen {
		return
	}
	for _, s := range slices.Concat(signs(), guesses()) {
		subject, ok := s.match(text, path)
		switch {
		case !ok || slices.Contains(closed, s.kind):
		case r.Kind == Unknown:
			r.Kind, r.Subject, r.IsGuess = s.kind, subject, true
		case s.kind != r.Kind:
			r.Others = append(r.Others, Reading{s.kind, subject})
		}
	}
	r.IsOpen = r.Kind != Unknown || complaintWords.MatchString(text)
}

// closed are the kinds that have no second reading, and are none: the vetoes, a
// stale signature, which a request may ask to hear of, and those that need their numbers.
var closed = []Kind{Moderation, Credentials, RateLimit, Setting, PreviousResponse, StaleSignature, Tokens, MessageCount, Bytes, MediaCount, MediumBytes, ImageSide, LongValue}

// blamesRequest reports whether the status leaves room for a guess.
func (r *Refusal) blamesRequest(text string) bool {
	switch r.Status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusUnsupportedMediaType:
		return true
	case http.StatusOK, http.StatusNotFound, http.StatusInternalServerError, http.StatusBadGateway:
		return r.Message >= 0 || r.Kind != Unknown && !serverFault.MatchString(text)
	}
	return false
}

// firstReading looks at the status only to rule out. Gateways pass an upstream's 400 on as
// 500 or 502, templates fail with 500, and ids of another login get 401 or 403.
func (r *Refusal) firstReading(text, path string) (Kind, string) {
	kind, subject := firstSign(vetoes(), text, path)
	// A proxy's page for 413 may have any word in its footer.
	if kind == RateLimit || kind != Unknown && r.Status != http.StatusRequestEntityTooLarge {
		return kind, subject
	}
	kind, subject = firstSign(signs(), text, path)
	isSealed := kind == MissingItem || kind == Undecryptable || kind == ExpiredState || kind == ForeignSignature && sealedWords.MatchString(text)
	switch status := r.Status; {
	case status == http.StatusTooManyRequests, status == statusOverloaded, kind == MessageCount && allowance.MatchString(text):
		return RateLimit, ""
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && !isSealed, status == http.StatusPaymentRequired:
		return Credentials, ""
	case status == http.StatusUnavailableForLegalReasons:
		return Moderation, ""
	case status == http.StatusInsufficientStorage && kind == Bytes: // a proxy's buffer
		return Bytes, ""
	case status > http.StatusBadGateway, status == http.StatusRequestTimeout:
		return Unknown, ""
	case status == http.StatusRequestEntityTooLarge && !slices.Contains([]Kind{Tokens, MessageCount, MediaCount, MediumBytes, LongValue}, kind):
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
	case ExpiredState, Bytes, MessageCount:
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
	listOfValid    = words(`(?:supported (?:values|types)|expected (?:one of|tags))[^\n]*`)
	complaintWords = words(complaint)
	blamedList     = words(`invalid input\.?\n(?:\w+\n){0,2}param=(input|messages)\n`)
	allowance      = words(`\blater\b|reached|\b(?:plan|tier|trial|sent)\b`)
	sealedWords    = words(reasoning)
	onlyOutput     = words(`max_?(?:completion_?|output_?|new_)?tokens|(?:output|completion) tokens|budget_tokens|tokens you requested`)
	aboutInput     = words(`context.(?:length|size|limit)|exceeds? (?:\S+ ){0,2}context|prompt|input|messages|got -\d`)
	settings       = words(`schema for|(?:function|tool|json|input|response)[ _]schema|response[ _](?:format|mime|modalit)|tool[ _]choice|parallel_tool_calls|temperature|\btop_[pk]\b|reasoning[ ._]effort|` +
		`\w_settings|stream_options|(?:^|\n)\s*thinking(?:\.\w+)*:|tool ['"\x60][\w.-]+['"\x60] is not|tool type|tool_use_failed|parameter: .(?:messages|input).\.|['"\x60]instructions['"\x60]|` +
		`header is required|required \S+ header|beta header|(?:provide|define|default|no) (?:a )?chat.template|chat.template (?:does not exist|is missing|(?:is )?not (?:found|set|defined))|image[ _]gen(?:eration)?\b|(?:parser|syntax) ?error`)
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
