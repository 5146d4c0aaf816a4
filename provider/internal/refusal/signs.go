package refusal

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A sign shows a kind if all its patterns match. The first pattern's first group, if it
// has one, is the subject.
type sign struct {
	kind Kind
	all  []*regexp.Regexp
	// inPath lets the patterns see the names of the error's path too.
	inPath bool
}

func when(kind Kind, patterns ...string) sign {
	s := sign{kind: kind}
	for _, pattern := range patterns {
		s.all = append(s.all, words(pattern))
	}
	return s
}

// whenAt is when for an error whose subject may stand only in its path.
func whenAt(kind Kind, patterns ...string) sign {
	s := when(kind, patterns...)
	s.inPath = true
	return s
}

const (
	images     = `image|picture|screenshot|vision|multi-?modal|\bpng\b|\bjpe?g\b|\bgif\b|\bwebp\b`
	files      = `pdf|document|\bfiles?\b|file_|input_file|attachment`
	otherMedia = `audio|video`
	media      = `(?:` + images + `|` + files + `|` + otherMedia + `|\bmedia\b|mime|inline_?data)`

	excess      = `(?:exceed|too[ _](?:long|large|big|many|much)|(?:long|larg|great|bigg)er than|more than|maximum|\bmax\b|limit|at most|up to|reduce|overflow|over the|beyond|(?:not|n't) fit|range of|\d > \d|<=)`
	unsupported = `(?:un(?:supported|known|recogni[sz]ed|expected)|not (?:\w+ )?(?:support|allow|accept|permit|enabled|available|recogni[sz]e)|n't (?:support|allow|accept)|no endpoints|no support|only (?:\w+ )?support|supports? only|cannot (?:contain|accept|have|take))`
	invalid     = `(?:invalid|not (?:a )?valid|corrupt|malformed|mismatch|(?:not|n't) (?:match|be |belong|issued|found|exist|have|represent|decrypt|verif|process|read|decode|parse|open|load|fetch|download)|unable|fail|expired|stale|no longer|another|different|foreign|rejected|damaged|truncat|\bbad\b|error (?:while|process|download|decod|read)|\bgone\b|deleted|unknown)`
	missing     = `(?:missing|required|must (?:be passed|include|contain|have|be provided)|lacks|without|not provided)`
	reasoning   = `(?:thinking|thought|reasoning)`
	callIDs     = `(?:tool[ _]?(?:call|use)[ _.]?id|call[ _]id|(?:tool_use|tool_calls|function_?call) id)`
)

var imageWords, fileWords, otherMediaWords = words(images), words(files), words(otherMedia)

// vetoes are looked for first, whatever else an error says.
var vetoes = []sign{
	when(Moderation, `moderat|content[ _](?:management )?(?:polic|filter|risk)|\bsafety\b|flagged|high[ -]risk|inappropriate|prohibited|\bsensitive (?:content|word|info|data|image)|unsafe|usage polic|policy violation|violat\w+ (?:our|the|\w+'s) |responsible ?ai|guardrail|harmful|data_?inspection|jailbreak|nsfw`),
	when(RateLimit, `rate[ _-]?limit|throttl|quota|per (?:min|day|hour|sec)|\b[tr]p[md]\b|try again in|please wait|overloaded|too many requests|resource_exhausted|usage limit`),
	when(PreviousResponse, `previous[ _](?:response|message_id|interaction)|conversation(?:_id| with id)[^.]*not found|cached_?content`),
	when(BadMedium, `(permission) to access the file`),
	when(Credentials, `api[ _-]?key (?:is |provided|not|has|expired)|(?:invalid|incorrect|missing)[ _](?:x-)?api[ _-]?key|credential|\bcredits?\b|billing|payment|\bbalance\b|subscription|(?:security|access|bearer|oauth|auth\w*) token|\bjwt\b|request signature|signature (?:we calculated|expired)|SignatureDoesNotMatch|InvalidSignature|(?:organi[sz]ation|account|identity|phone|email)[^.]* verif`),
}

// signs are in order: where two could match, the narrower comes first.
var signs = []sign{
	// A validator's own phrases come first, since the name that it quotes may be any word.
	when(Type, `input tag|unknown variant|discriminator value|unknown (?:input )?item type`),
	when(Member, `extra[ _](?:inputs|fields|forbidden)|(?:unknown|unrecogni[sz]ed) (?:param|field|name\b|propert|key)|additional propert|cannot find field`),

	whenAt(MissingSignature, `(thought_?signature|signature)`, `missing|field required`),
	whenAt(MissingReasoning, `reasoning_content`, missing),
	when(MissingSignature, `(expected) .?thinking|must start with a thinking|first block must be`),
	when(StaleSignature, `bound to|cannot be modified|prefix.mismatch|must remain as`, reasoning+`|signature`),
	whenAt(ExpiredState, `(container|search[ _]result|encrypted_(?:index|stdout)|compaction|server[ _]tool|web_search)`, invalid, `container|encrypt|decrypt|signature|expired`),
	whenAt(Undecryptable, `encrypt|decrypt|thinking_signature_invalid`, invalid),
	whenAt(Member, `signature`, `support`),
	whenAt(ForeignSignature, `signature|redacted_thinking`, invalid),
	when(MissingItem, `without its required|item (?:with )?id|items are not persisted|item[ _]reference|duplicate item|\bitem\b.{0,90}(?:not found|expired|not exist|no longer)|\b(?:rs|msg|fc)_\w+.{0,40}not found|id that begins with|reasoning items?\b`),
	whenAt(LongValue, `\b(arguments|input|output|content|text)$`, `string.{0,12}(?:too long|above_max)|(?:characters|chars)\b`, excess),

	when(MediaCount, `too (?:many|much) (?:\w+ )?`+media+`|(?:number|count) of (?:\w+ )?`+media+`|\d+\)? (?:input |inline )?(?:images?|documents?|files|pdfs|media|attachments)\b|(?:image|document|file|media)s?[ _](?:count|limit|per)`, excess),
	when(ImageSide, `dimension|pixels|\dpx|\bpx\b|resolution|width|height`, excess),
	when(Tokens, `context[ _-]?(?:length|window|size|limit)|(?:prompt|input|conversation|history|messages?|context|request)(?: is| was| are)? too long|prompt_too_long|(?:input|prompt|total|message|request)s?[ _](?:token|length)|token[ _](?:limit|count)|too many (?:\w+ )?tokens|length of the (?:messages|prompt|input)|n_ctx|max_(?:model|seq)_len|(?:number|count) of (?:input |prompt )?tokens|(?:input|prompt|request|messages?|conversation)\b[^.]*\d ?k? tokens|tokens of (?:input|context)|inputs?.? tokens`, excess),
	whenAt(MediumBytes, media, `\d ?(?:[km]i?b|bytes)\b|\bsize\b|too (?:large|big)`, excess),
	when(Bytes, `(?:request|payload|body|entity|message)(?:[ _](?:body|payload|entity))?[ _](?:size|length|(?:is |was )?too[ _](?:large|big)|exceed)|content[ -]length|(?:request|payload|body)[^.]*\d ?(?:[km]i?b|bytes)\b`, excess),
	whenAt(BadMedium, `(pages)\b`, `pdf|document`),

	whenAt(ImageRole, images, `only (?:\w+ ){0,5}(?:role )?.?user|(?:in|for|with) (?:a |role )?.?(?:tool|assistant|function)`, unsupported+`|only`),
	whenAt(BadMedium, `(download|fetch|retriev|\burl\b|\buri\b|robots\.txt|not found|expired|not exist|no such)`, media+`|download`, invalid+`|time(?:d )?out`),
	whenAt(BadMedium, `(format|mime|media[ _]type|animated|file type|an unsupported image)`, media, unsupported+`|`+invalid+`|should be`),
	when(NoMedia, media, unsupported+`|text[ -]only|not a (?:vision|multi)|mmproj|does not match any|invalid value`),
	whenAt(BadMedium, media, invalid+`|password|empty|too small|at least`),

	when(CacheMarkers, `cache_control|cache (?:point|breakpoint|marker)`, `maximum|at most|too many|come after`),
	when(ParallelCalls, `(?:single|one|1|parallel|multiple) (?:tool|function)[ _-]?calls?`, `only|at once|at a time|`+unsupported),
	when(RoleOrder, `alternat|no user (?:query|message)|(?:start|begin) with (?:a |the )?.?user|first (?:\w+ )?(?:message|turn|role)[^.]*user|first user message|consecutive|successive|in a row|more assistant messages|.?user.? after (?:role )?.?tool|cannot be provided in the same turn|(?:call|response) turn comes`),
	when(Prefill, `prefill|(?:last|final) (?:\w+ )?(?:message|role|turn)[^.]*(?:user|assistant)|end(?:s|ing)? (?:with|on|in) (?:a |an |the )?.?(?:user|model|assistant)`),
	when(SystemMessage, `(?:developer|system) instructions?`, unsupported),
	when(DeveloperRole, `\bdeveloper\b`, `role|variant|value`),
	when(SystemMessage, `\bsystem\b`, `message|role|prompt`, `beginning|first|start|initial|only|single|multiple|after|`+unsupported),
	when(ToolRole, `role.{0,8}\btool\b|\btool.? (?:role|messages?)|only (?:user|system)[^.]*roles|toolConfig field must`, `only (?:user|system)|must be defined|`+unsupported),
	whenAt(CallID, callIDs, `length|pattern|characters|alphanumeric|unique|duplicate|too long|a-z`),
	when(Pairing, `tool_result|toolResult|tool (?:output|call|message|response|result)|tool_call|function (?:call|response)`, `without|no tool|must be (?:followed|a response)|corresponding|preceding|previous|number of|expected|not found`),
	whenAt(ToolName, `(?:function|tool_?use|function_?call|tool)[ ._]name|^name$|\bname$`, `pattern|characters|empty|a-z|too long`),
	whenAt(Arguments, `arguments`, `json|pars|unterminated|dict|mapping|object|invalid tool call`),
	whenAt(Reasoning, `reasoning[ _]?content\b[^.]*(?:not support|cannot)|(?:cannot contain|n't support(?: the)?|not support(?: the)?) `+reasoning+`|when thinking is disabled|reasoning\b.*maximum length 0`),
	whenAt(Member, `extra[ _](?:inputs?|fields?|forbidden|keys?|propert)|(?:unknown|unrecogni[sz]ed|unexpected|unsupported|additional|invalid|disallowed|illegal) (?:\w+ ){0,2}?(?:param|field|name\b|propert|key|argument|member|attribute)|cannot find field|no such field|(?:propert\w+|field|param\w+|key)\b.{0,90}(?:unsupported|not (?:supported|allowed|permitted|recogni[sz]ed|expected|defined))|maximum length 0`),
	whenAt(ContentList, `\bcontent\b`, `(?:be|expected) (?:a |of type )?(?:valid )?.?string|unmarshal array|concatenate str|sequence, expected`),
	whenAt(EmptyContent, `content|text|message|parts|tool_calls`, `empty|blank|whitespace|\bnull\b|<nil>|not none|at least (?:one|1)|must be set`),
	when(Type, `\b(item)\b`, `\btype\b|not an array`, unsupported+`|invalid|cannot determine|not an array`),
	whenAt(Type, `invalid value|\btag\b|variant|discriminat|\btypes?\b|\brole\b|\bblock\b|\bitem\b`, unsupported+`|invalid|does not match|cannot determine|should be|must be|expected`),
	whenAt(Member, `@`, unsupported),
	when(RoleOrder, `jinja|chat[ _]template|^template:|while executing`),
}

// classify looks at the status only to rule out. Gateways pass an upstream's 400 on as
// 500 or 502, templates fail with 500, and ids of another login get 401 or 403.
func classify(r *Refusal, text string) (Kind, string) {
	// These labels stand on every kind of error.
	text = strings.TrimSpace(genericLabels.ReplaceAllString(text, " "))
	text = listOfValid.ReplaceAllString(text, "expected")
	path := strings.Join(r.Path, " ")
	if kind, subject := firstSign(vetoes, text, path); kind != Unknown {
		return kind, subject
	}
	kind, subject := firstSign(signs, text, path)
	isSealed := kind == MissingItem || kind == Undecryptable || kind == ExpiredState || kind == ForeignSignature && sealedWords.MatchString(text)
	switch status := r.Status; {
	case status == http.StatusTooManyRequests || status == statusOverloaded:
		return RateLimit, ""
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && !isSealed, status == http.StatusPaymentRequired:
		return Credentials, ""
	case status > http.StatusBadGateway, status == http.StatusRequestTimeout:
		return Unknown, ""
	case status == http.StatusRequestEntityTooLarge && !slices.Contains([]Kind{Tokens, MediaCount, MediumBytes}, kind):
		return Bytes, ""
	case r.Outside && kind != Tokens && kind != ExpiredState, (kind == Tokens || kind == Unknown) && onlyOutput.MatchString(text) && !aboutInput.MatchString(text):
		return Setting, ""
	}
	return kind, subject
}

const statusOverloaded = 529

var (
	genericLabels = words(`invalid_request(?:_error)?|\bINVALID_ARGUMENT\b|invalid_(?:value|type)\b|bad_?request(?:error)?|ValidationException|validation errors?|response\.failed|\bfailed\n|type\.googleapis\.com\S*|param=\S*|https?://\S+|invalid json payload received`)
	listOfValid   = words(`(?:supported (?:values|types)|expected (?:one of|tags))[^\n]*`)
	sealedWords   = words(reasoning)
	onlyOutput    = words(`max_?(?:completion_?|output_?|new_)?tokens|output tokens|budget_tokens`)
	aboutInput    = words(`context|prompt|input|messages`)
)

func firstSign(list []sign, text, path string) (Kind, string) {
	for _, s := range list {
		seen := text
		if s.inPath && path != "" {
			seen += "\n" + path
		}
		if slices.ContainsFunc(s.all, func(pattern *regexp.Regexp) bool { return !pattern.MatchString(seen) }) {
			continue
		}
		if groups := s.all[0].FindStringSubmatch(seen); len(groups) > 1 {
			return s.kind, strings.ToLower(groups[1])
		}
		return s.kind, ""
	}
	return Unknown, ""
}
