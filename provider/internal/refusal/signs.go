package refusal

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A sign shows a kind if all its patterns match. The first pattern's first group, if it
// has one, is the subject. The tables of signs are compiled on first use, since that takes
// longer than all the rest of a program's start.
type sign struct {
	kind Kind
	all  []*regexp.Regexp
	// inPath lets the patterns see the names of the error's path too.
	inPath bool
	// subject stands in for a group.
	subject string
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

func (s *sign) match(text, path string) (subject string, ok bool) {
	if s.inPath && path != "" {
		text += "\n" + path
	}
	if slices.ContainsFunc(s.all, func(pattern *regexp.Regexp) bool { return !pattern.MatchString(text) }) {
		return "", false
	}
	if groups := s.all[0].FindStringSubmatch(text); len(groups) > 1 {
		return strings.ToLower(groups[1]), true
	}
	return s.subject, true
}

const (
	images     = `image|picture|screenshot|photo|\bvis(?:ion|ual)|multi-?modal|\bpng\b|\bjpe?g\b|\bgif\b|\bwebp\b`
	files      = `pdf|documents?(?:\b|_|block)|\bfiles?\b|file_|input_file|attachment`
	otherMedia = `audio|video`
	media      = `(?:` + images + `|` + files + `|` + otherMedia + `|\bmedia\b|mime|inline_?data|data.ur[il])`

	excess      = `(?:exceed|too[ _](?:long|large|big|many|much)|(?:long|larg|great|bigg)er than|more than|maximum|\bmax\b|limit|at most|up to|reduce|shorten|overflow|oversiz|outgr[eo]w|is full|lengthy|over the|above|beyond|(?:less|fewer) than|(?:not|n't) fit|range of|\d > \d|<=)`
	unsupported = `(?:un(?:supported|known|recogni[sz]ed|expected)|not (?:\w+ )?(?:support|allow|accept|permit|enabled|available|recogni[sz]e|implement|capable|compatible|handle)|n't (?:support|allow|accept|handle)|incompatible|lacks|no endpoints|no support|only (?:\w+ )?support|supports? only|only [^.]{0,40} (?:is|are) (?:support|allow|accept)|can(?:not|'t) (?:contain|accept|have|take|see|view|handle))`
	invalid     = `(?:invalid|not (?:a )?valid|corrupt|malformed|mismatch|(?:not|n't) (?:match|be |belong|issued|found|exist|have|represent|decrypt|verif|process|read|decode|parse|open|load|fetch|download|find|identify|resolve|access|use)|un(?:able|readable|decodable|processable|verifi|available|resolv)|illegal|incorrect|broken|tamper|fail|expired|stale|no longer|another|different|foreign|rejected|damaged|truncat|\bbad\b|error (?:while|process|download|decod|read|pars|load)|(?:verification|decod\w+|pars\w+|decryption) error|\bgone\b|deleted|unknown)`
	missing     = `(?:missing|required|must (?:be passed|include|contain|have|be provided)|lacks|without|not provided)`
	// complaint is any word that finds fault.
	complaint = `(?:` + unsupported + `|` + invalid + `|` + missing + `|\b(?:must|should|needs?|ha(?:s|ve) to|expect\w*|requires?|only|cannot|can't|could ?not|no|not|never|\w+n't|but|wrong|empty|null|duplicate\w*|orphan\w*|dangling|refus\w+|disallowed|forbidden|conflict\w*)\b)`
	reasoning = `(?:thinking|thought|reasoning)`
	results   = `(?:(?:tool|function)[ _](?:call[ _])?(?:result|output|response))`
	noMedia   = unsupported + `|text[ -]only|\bdisabled\b|not a (?:vision|multi)|mmproj|does not match any|invalid value|model is missing|no (?:vision|image)`
	callIDs   = `(?:tool[ _]?(?:call|use)[ _.]?id|call[ _]id|(?:tool_use|tool_calls|function_?call) id)`
)

var imageWords, fileWords, otherMediaWords = words(images), words(files), words(otherMedia)

// vetoes are looked for first, whatever else an error says.
var vetoes = sync.OnceValue(func() []sign {
	return []sign{
		when(Moderation, `moderat|content[ _](?:management )?(?:polic|filter|risk)|\bsafety\b|flagged|high[ -]risk|inappropriate|prohibited|\bsensitive (?:content|word|info|data|image)|unsafe|\bpolic(?:y|ies)\b|violat\w+ (?:our|the|\w+'s) |(?:content|community|usage|our) guidelines|terms of (?:use|service)|acceptable use|\breview (?:system|team)|exists risk|risk control|censor|\bsexual|\bviolen|\bhate\b|(?:image|content|prompt|request)[^.]{0,20} blocked|responsible ?ai|guardrail|harmful|data_?inspection|jailbreak|nsfw|nudity|(?:disallowed|objectionable|explicit) (?:material|content[^ ])|real (?:person|people)|copyright`),
		when(RateLimit, `rate[ _-]?limit|throttl|quota|per (?:min|day|hour|sec)|\b[tr]p[md]\b|try again in|please wait|overloaded|too many requests|resource_exhausted|usage limit|\b(?:dai|week|month|hour)ly\b|concurrenc|at capacity|temporarily unavailable|memory (?:guard|limit|ceiling)|(?:free|available|insufficient|enough|out of) memory`),
		when(PreviousResponse, `previous[ _](?:response|message_id|interaction)|conversation(?:_id| with id)[^.]*not found|cached_?content`),
		when(BadMedium, `(permission) to access the file`),
		when(Setting, `(?:^|\n|the |: )(?:model|deployment) \S*\W*(?:does not exist|(?:is |was )?not found|has been (?:deprecat|decommission|retir))|model_not_found`),
		when(Credentials, `api[ _-]?key (?:is |provided|not|has|expired)|(?:invalid|incorrect|missing)[ _](?:x-)?api[ _-]?key|credential|\bcredits?\b|billing|payment|\bbalance\b|\bfunds\b|\bafford|extra usage|upgrade (?:your|to (?:a )?(?:paid|pro))|subscription|(?:security|access|bearer|oauth|auth\w*) token|\bjwt\b|request signature|signature (?:we calculated|expired)|SignatureDoesNotMatch|InvalidSignature|(?:organi[sz]ation|account|identity|phone|email)[^.]* verif`),
	}
})

// signs are in order: where two could match, the narrower comes first.
var signs = sync.OnceValue(func() []sign {
	return []sign{
		// A validator's own phrases come first, since the name that it quotes may be any word.
		when(Type, `input tag|unknown variant|discriminator value|unknown (?:input )?item type`),
		when(Type, `any variant of untagged enum \w*?(content|input|message|item)`),
		when(Member, `extra[ _](?:inputs|fields|forbidden)|(?:unknown|unrecogni[sz]ed|extraneous) (?:param|field|name\b|propert|key)|additional propert|cannot find field`),
		when(Type, `(?:unsupported|unknown|invalid) (?:content )?(block|item|part) type`),

		whenAt(MissingSignature, `(thought_?signature|signature)`, `missing|field required`),
		whenAt(MissingReasoning, `reasoning_content`, missing),
		when(MissingSignature, `(expected) .?thinking|thinking[^.]* passed back|must start with a thinking|first block must be`),
		when(StaleSignature, `bound to|cannot be modified|prefix.mismatch|must remain as`, reasoning+`|signature`),
		when(ExpiredState, `(tool.reference)\b`, `not (?:found|available|defined|exist)|no longer`),
		whenAt(ExpiredState, `(container)`, invalid+`|expected|required`),
		whenAt(ExpiredState, `(search[ _]result|encrypted_(?:index|stdout)|compaction|citation|server[ _]tool|srvtoolu|web_(?:search|fetch)|advisor|code[ _]execution)`,
			complaint, `crypt|signature|expired|blob|decod|process|(?:citation|result|encrypted).index|pattern|corresponding`),
		whenAt(BadMedium, `pdf|document`, `encrypted\b|password`),
		whenAt(Undecryptable, `encrypt|decrypt|thinking_signature_invalid`, invalid),
		whenAt(Member, `signature`, `support`),
		whenAt(ForeignSignature, `signature|redacted_thinking`, invalid),
		when(ForeignSignature, reasoning, `(?:another|different|other) (?:model|provider|account|organi|deployment)|must contain thinking|(?:not|n't) be (?:verified|replayed)`),
		when(MissingItem, `without its required|item (?:with )?id|items are not persisted|item[ _]reference|duplicate item|`+
			`\bitem\b.{0,90}(?:not found|expired|not exist|no longer|(?:another|different) |not belong)|(?:find|resolve) (?:\w+ ){0,2}item\b|id that begins with|reasoning items?\b`),
		when(MissingItem, `\b(?:rs|msg|fc)_\w`, `not (?:be )?(?:found|exist)|no (?:such|longer)|expired`),
		whenAt(MissingItem, `\nid$`, invalid+`|`+missing+`|`+excess),

		whenAt(MediumBytes, `\n.*(?:image_url|file_data|source (?:base64 )?(?:data|bytes)|inline_?data data)(?: url)?$`, `too long|length`, excess),
		whenAt(LongValue, `\b(arguments|input|output|content|text)$`, `string.{0,12}(?:too long|above_max)|(?:characters|chars)\b|have length`, excess),

		when(MessageCount, `too many (?:input )?(?:messages|items|turns)|(?:number|count) of (?:input )?(?:messages|items|turns)|(?:message|item|turn)s?[ _]count|`+
			`(?:than|most|to|of|exceeds?|the) \d+[ -](?:input )?(?:messages|items|turns|message limit)|\b(?:messages|input|contents)\W{1,4}(?:array|list) (?:is )?too long|'messages' failed[^.]*length less`, excess),
		when(MediaCount, `too (?:many|much) (?:\w+ )?`+media+`|(?:number|count) of (?:\w+ )?`+media+`|\d+\)? +(?:input |inline )?(?:images?|documents?|files|pdfs|media|attachments)\b|(?:image|document|file|media)s?[ _](?:count|limit|per)`, excess),
		when(MediaCount, `(?:only|at most|more than) (?:\w+ ){0,2}(one|single) `+media+`|multiple (?:images|documents|files)[^.]*`+unsupported),
		when(BadMedium, `(too small|aspect ratio|(?:must|should) be (?:larger than|greater than|at least) \d|below the minimum)`, `dimension|pixel|\bpx\b|width|height|\bratio\b|`+images, `small|minimum|must|should`),
		when(ImageSide, `dimension|pixels|\dpx|\bpx\b|resolution|width|height|patches`, excess),
		when(Tokens, `context[ _-]?(?:length|window|size|limit|overflow)|(?:prompt|input|conversation|history|messages?|context|request)(?: is| was| are)? (?:too long|longer than)|prompt_too_long|`+
			`(?:prompt|conversation|history|context) (?:is too (?:large|big)|exceed)|input exceeds|(?:input|prompt|total|message|request|sequence|conversation)s?[ _](?:token|length)|token[ _](?:limit|count|budget)|`+
			`too many (?:\w+ )?(?:tokens|text)|length of the (?:messages|prompt|input)|n_ctx|max_(?:model|seq)_len|(?:number|count) of (?:input |prompt )?tokens|\d ?k? (?:input )?tokens|`+
			`tokens (?:of|in) (?:the )?(?:input|context|request|prompt)|inputs?.? tokens`, excess),
		when(Tokens, `\d tokens`, `context|window`, `\b(?:but|however|only|while|whereas)\b`),
		when(Tokens, `max_\w*tokens[^.]* got -\d`), // what the prompt leaves of the window
		when(Bytes, `(?:total|combined|cumulative) (?:\w+ ){0,2}(?:size|bytes)`, excess),
		when(LongValue, `(arguments|`+results+`)(?: \w+){0,2} (?:exceed|too (?:long|large|big)|(?:long|larg)er than)`),
		when(Bytes, `(?:^|\n|: )(?:the )?(?:request|payload|body)(?: \w+){0,2} too (?:large|big)`),
		whenAt(MediumBytes, media, `\d ?(?:[km]i?b|bytes)\b|\b(?:size|bytes per)\b|too (?:large|big)`, excess),
		when(Bytes, `(?:request|payload|body|entity|message)(?:[ _](?:body|payload|entity))?[ _]+(?:size|length|(?:is |was )?too[ _](?:large|big)|exceed|larger than|buffer)|content[ -]length|`+
			`(?:request|payload|body)[^.]*\d ?(?:[km]i?b|bytes)\b|bytes[^.]*(?:request|payload|body)|\bbody\b[^.]*length`, excess),
		when(Bytes, `(?:^|\n|content |data |input )(?:is )?too (?:large|big)`),
		whenAt(BadMedium, `(pages)\b`, `pdf|document`),

		when(ImageRole, results, `only .?text|text[ -]only`),
		whenAt(ImageRole, images, `only (?:\w+ ){0,5}(?:role )?.?user|(?:in|for|with) (?:a |role )?.?(?:tool|assistant|function|user.? messages)|`+results, unsupported+`|only`),
		whenAt(BadMedium, `(download|fetch|retriev|\burl\b|\buri\b|robots\.txt|not found|expired|not exist|no such|\bstate\b)`, media+`|download|fetch[^.]*\bur[il]\b`, invalid+`|time(?:d )?out|not in an? `),
		whenAt(BadMedium, `(format|mime|media[ _]type|animated|file type|an unsupported image)`, media, unsupported+`|`+invalid+`|(?:should|must) be|expected`),
		when(Member, `(?:image|file|document)[ .](detail)\b`, unsupported+`|`+invalid+`|(?:should|must|has to) be`),
		when(BadMedium, `(?:document|file) ?names?\b`, `duplicate|unique|only contain|`+invalid),
		when(NoMedia, `(model|endpoint|provider|deployment|vision|modal|input|mmproj)`, media, noMedia),
		when(NoMedia, media, noMedia),
		whenAt(BadMedium, media, invalid+`|password|empty|too small|at least|field required`),

		when(CacheMarkers, `cache_control|cache (?:point|breakpoint|marker)`, `maximum|at most|too many|come after`),
		when(ParallelCalls, `(?:single|one|1|parallel|multiple) (?:tool|function)[ _-]?calls?`, `only|at once|at a time|at most|more than|`+unsupported),
		when(RoleOrder, `alternat|no user (?:query|message)|(?:start|begin) with (?:a |the )?.?user|first (?:\w+ )?(?:message|turn|role)[^.]*user|first user message|consecutive|successive|in a row|(?:user|assistant) (?:message|turn)s? can(?:not|'t) (?:follow|come)|(?:order|sequence) of (?:roles|messages)|(?:role|message) (?:order|sequence)\b|more assistant messages|.?user.? after (?:role )?.?tool|cannot be provided in the same turn|(?:call|response) turn comes`),
		when(Prefill, `prefill|(?:last|final) (?:\w+ )?(?:message|role|turn)[^.]*(?:user|assistant)|end(?:s|ing)? (?:with|on|in) (?:a |an |the )?.?(?:user|model|assistant)`),
		when(SystemMessage, `(?:developer|system) instructions?`, unsupported),
		when(DeveloperRole, `\bdeveloper\b`, `role|variant|value`),
		when(SystemMessage, `\bsystem\b`, `message|role|prompt`, `beginning|first|start|initial|only|single|multiple|after|before|precede|follow|position|incorrect|`+unsupported),
		when(ToolRole, `role.{0,8}\btool\b|\btool.? (?:role|messages?)|only (?:user|system)[^.]*roles|toolConfig field must`, `only (?:user|system)|must be defined|`+unsupported),
		whenAt(CallID, callIDs, `length|pattern|characters|alphanumeric|unique|duplicate|too long|a-z`),
		when(Pairing, `tool_result|toolResult|tool (?:output|call|message|response|result)|tool_call|function (?:call|response)`, `without|no tool|must be (?:followed|a response)|corresponding|preceding|previous|number of|expected|not found`),
		whenAt(ToolName, `(?:function|tool_?use|function_?call|tool)[ ._]name|^name$|\bname$`, `pattern|characters|empty|a-z|too long`),
		whenAt(Arguments, `arguments`, `json|pars|unterminated|dict|mapping|object|invalid tool call`),
		whenAt(Reasoning, `reasoning[ _]?content\b[^.]*(?:not support|cannot)|cannot contain `+reasoning+`|(?:n't|not) support(?: the)? `+reasoning+`[ _]?(?:content|block|part|item)|both content and thinking|when thinking is disabled|reasoning\b.*maximum length 0`),
		whenAt(Member, `extra[ _](?:inputs?|fields?|forbidden|keys?|propert)|(?:unknown|unrecogni[sz]ed|unexpected|unsupported|additional|invalid|disallowed|illegal) (?:\w+ ){0,2}?(?:param(?:eter)?\b|field|name\b|propert|key|argument|member|attribute)|cannot find field|no such field|(?:propert\w+|field|param\w+|key)\b.{0,90}(?:unsupported|not (?:supported|allowed|permitted|recogni[sz]ed|expected|defined))|(?:n't|not) (?:support|allow|accept) the \S+ (?:field|propert)|maximum length 0`),
		whenAt(ContentList, `\bcontent\b`, `(?:be|expected) (?:a |of type )?(?:valid )?.?str(?:ing)?\b|unmarshal array|concatenate str|sequence, expected`),
		when(ContentList, `\btext.? is not set`),
		whenAt(EmptyContent, `content|text|message|parts|tool_calls`, `empty|blank|whitespace|\bnull\b|<nil>|not none|at least (?:one|1)|must be set`),
		when(Type, `\b(content)(?:\[\])?[ .](?:part |block )?types?\b`, unsupported),
		when(Type, `\b(item)\b`, `\btype\b|not an array`, unsupported+`|invalid|cannot determine|not an array`),
		whenAt(Type, `invalid value|\btag\b|variant|discriminat|\btypes?\b|\brole\b|\bblock\b|\bitem\b`, unsupported+`|invalid|does not match|cannot determine|should be|must be|expected`),
		whenAt(Member, `@`, unsupported),

		// The remedies for these change only what they find in the history by that name or place.
		when(Type, `\b(input|content|messages)(?:\.\w+)*\.type\b`, invalid+`|`+unsupported),
		whenAt(Type, `(?:\n| )(?:content|parts|output)$`, `invalid input|`+unsupported),
		when(Type, `(?-i:[a-z][_A-Z]\w+).? (?:parts?|blocks?|items?)\b`, unsupported),
		when(Member, `(?-i:[a-z][_A-Z]\w+).? (?:is|are) (?:not|un)`, unsupported),
		// Too much of something, in any order of words.
		when(MediaCount, media, excess, `(?:^|\s)\d{1,3}(?:\s|\.?$)`, `\bper\b|allowed|maximum of`),
		when(Tokens, `\b(?:prompt|context|conversation|history)\b`, excess),
		when(RoleOrder, `jinja|chat[ _]template|^template:|while executing`),
	}
})

// guesses are a subject word and any complaint, or none if the word can mean only one thing.
var guesses = sync.OnceValue(func() []sign {
	return []sign{
		whenAt(Undecryptable, `encrypted[ _]content`),
		whenAt(ForeignSignature, reasoning+`[ _.]?(?:content|block|item|part|detail|text|signature|state)`),
		whenAt(Reasoning, reasoning+`[ _.]?(?:content|block|item|part|detail|text)`),
		when(NoMedia, `(model)`, `text[ -]only|only (?:support|accept)s? (?:plain )?text|(?:support|accept)s? only (?:plain )?text`),
		whenAt(BadMedium, images+`|pdf|attachment|\bmedia\b|mime|base64|file_|inline_?data`, complaint),
		whenAt(Arguments, `(?:tool|function|call)\W?s?[ _.]arguments`, complaint),
		whenAt(Pairing, callIDs+`|`+results+`|tool[ _]use\b.{0,3}(?:block|id)|tool.? messages?`, complaint),
		whenAt(SystemMessage, `system.? (?:message|role)|role\W{1,3}system`, complaint),
		whenAt(RoleOrder, `(?:user|assistant|model).? (?:message|turn|role)`, `follow|preced|before|after|order`, complaint),
		when(ContentList, `(?:be|expected|want) (?:a |of type )?(?:valid )?.?str(?:ing)?\b`, `\b(?:input|content|messages?|array|list)\b`),
		{kind: Type, subject: WholeHistory, all: []*regexp.Regexp{words(`invalid ['"\x60](?:messages|input|contents)['"\x60](?:[^:]|$)`)}},
	}
})
