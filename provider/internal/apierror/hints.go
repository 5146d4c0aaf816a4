package apierror

import (
	"cmp"
	"maps"
	"slices"
)

// patterns is a list of regular expressions that must all match a text. Each is read as by [pattern].
type patterns []string

// rank returns the kinds whose patterns match a text. The kind that matches the most characters comes first,
// so the order of a table's entries does not matter.
func rank(byKind map[Kind]patterns, text string) []Kind {
	scores := make(map[Kind]int)
	for kind, c := range byKind {
		if score := c.score(text); score > 0 {
			scores[kind] = score
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b Kind) int {
		return cmp.Or(scores[b]-scores[a], cmp.Compare(a, b))
	})
}

// score adds up the length of each pattern's longest match. It is zero if any pattern does not match.
func (c patterns) score(text string) (score int) {
	for _, p := range c {
		longest := 0
		for _, at := range pattern(p).Compiled().FindAllStringIndex(text, -1) {
			longest = max(longest, at[1]-at[0])
		}
		if longest == 0 {
			return 0
		}
		score += longest
	}
	return score
}

// Vocabulary that several patterns share. Some providers answer in Chinese.
const (
	images = `image|picture|screenshot|photo|\bvis(ion|ual)|multi-?modal|\b(png|jpe?g|gif|webp)\b|图[片像]|多模态`
	files  = `pdf|document|\bfiles?\b|file_|input_file|attachment|audio|video|文[档件]`
	media  = `(` + images + `|` + files + `|\bmedia\b|mime|inline_?data)`
	excess = `exceed|too[ _](long|large|big|many|much)|er than|more than|max|limit|at most|up to|reduce|` +
		`overflow|range of|\d >|<=|超|过[长大多]`
	unsupported = `un(supported|known|recogni[sz]ed|expected)|` +
		`(not|n't) (\w+ )?(support|allow|accept|permit|enabled|implement)\w*|only (\w+ )?support|不支持`
	invalid = `invalid|not (a )?valid|corrupt|malformed|mismatch|(not|n't) \w|unable|illegal|fail|expired|` +
		`stale|no longer|error|无效|错误|失败|非法`
	missing = `missing|required|passed back|must (include|contain|have|start with)`
)

// historyCodes matches the error codes that name a fault of the history. They outrank any words.
var historyCodes = map[Kind]patterns{
	Tokens:    {`context_(length|window|size)_exceeded|exceed_context_size|prompt_too_long`},
	Bytes:     {`(request|payload)_too_large|status=413`},
	LongValue: {`error_type=string_too_long`},
	BadAttachment: {`(invalid|unsupported)_(image|base64|file)|image_(parse|not_found|too_small|download)|` +
		`media_processing`},
	AttachmentBytes: {`(image|file)_(file_)?too_large`},
	Undecryptable:   {`invalid_encrypted_content|thinking_signature_invalid`},
	ExpiredState:    {`compaction_block_|tool_reference_unresolved`},
}

// historyWords recognizes each fault of the history by the error's wording.
var historyWords = map[Kind]patterns{
	Tokens: {
		`context[ _-]?(length|window|size|limit|overflow)|` +
			`(prompt|input|conversation|history|messages?)( is| was| are)? (too long|longer than|exceeds)|` +
			`(prompt|input|sequence|model)[ _]\(?(length|len\b)|length of the (messages|prompt|input)|` +
			`(\S+ [\d,]+ ?k? |input |prompt |many |total |.inputs. )tokens|at least 1, got -\d+|token[ _](limit|count)|上下文|` +
			`输入长度`,
		excess + `|\bbut\b`,
	},
	MessageCount: {
		`too many (messages|items|turns)|(number|count) of (messages|items|turns)|` +
			`\d (input )?(messages|items|turns)|(messages|input|contents)\W+array too long`,
		excess,
	},
	Bytes: {
		`(request|payload|body|entity)[ _](is |was )?(size|too[ _](large|big)|exceeds the maximum size)|` +
			`request body|content[ -]length|total (\w+ )?size|请求体`,
		excess,
	},
	MediaCount: {`(too many|too much|number of|only one|\d\)?) (input )?` + media + `|[个张]图`, media, excess + `|only`},
	ImageSide:  {`dimensions?|pixels|\dpx|resolution|width|height`, images + `|pixels`, excess},
	AttachmentBytes: {
		media,
		`\d ?([km]i?b|bytes)\b|(file|image) size|(file|image|document) (is )?too (large|big)`,
		excess,
	},
	BadAttachment: {
		media + `|download|fetch`,
		invalid + `|unsupported (image|mime|file)|(pdf|no) pages|password|is encrypted|too small|larger than \d+\]|` +
			`time(d )?out|must have|required`,
	},
	NoMedia: {
		media + `|text[ -]only`,
		unsupported + `|no endpoints|not a \w|missing data`,
		`model|endpoint|input|模型`,
	},
	LongValue: {`string.{0,12}(too long|above_max)|` +
		`(arguments|(tool|function)[ _](result|output))( \w+)? (exceeds?|too (long|large))`},

	StaleSignature:   {`bound to a different|cannot be modified|prefix.mismatch`, `thinking|signature`},
	ForeignSignature: {`(thought.?)?signature|redacted_thinking|签名`, invalid},
	Undecryptable:    {`encrypted[ _]content|decrypt`, invalid},
	MissingItem: {
		`(input |requested |reasoning. )item\b|item (with )?id|item[ _]reference|\b(rs|fc|msg)_\w|\nid$`,
		invalid + `|different|` + missing,
	},
	ExpiredState: {
		`container|tool.reference|(encrypted_content\W+in\W+)?search[ _]result|encrypted_index|compaction blob|` +
			`citation|server_tool_use`,
		invalid + `|expected|corresponding`,
	},

	Member: {`extra[ _](inputs|fields|forbidden)|` +
		`(unknown|unrecogni[sz]ed|additional) (param\w*|field|name|propert\w+|key)|cannot find field|` +
		`(property|field|parameter) \S+ is (unsupported|not \w+)|support the \w+ field\.|_\w+ is not supported`},
	Type: {`input tag \S+ found|unknown variant|any variant|discriminator|` +
		`(unsupported|unknown|invalid|unexpected|determine) (\S+ ){0,2}type\b|invalid value|` +
		`content(\[\].| )type is|unsupported content|invalid .(messages|input). in`},
	RoleOrder: {`alternat|no user (query|message)|(start|begin) with (a |the )?.?user|` +
		`first (\w+ )?(message|turn)|consecutive|successive|in a row|\S+ role \S+ after role|` +
		`(order|sequence) of (roles|messages)|(role|message) order|(call|response) turn comes|` +
		`more assistant messages|jinja|^template:`},
	SystemMessage: {
		`system.? (message|role|prompt)|role\W+system|(developer|system) instruction`,
		`beginning|first|start|only|after|precede|` + unsupported,
	},
	DeveloperRole: {`\bdeveloper\b`, `role|unknown variant|invalid value`},
	ToolRole: {
		`role\W+tool\b|\btool.? role|only (user|system)|toolConfig field`,
		`roles|must be defined|` + unsupported,
	},
	ParallelCalls: {
		`(single|one|parallel|multiple) (tool|function)[ _-]?calls?`,
		`only|at a time|at most|` + unsupported,
	},
	TextBesideCalls: {
		`content (and|or|with) tool_calls|tool_calls (and|or|with) content`,
		`not both|together|same|cannot`,
	},
	Prefill: {
		`message prefill|(last|final) (\w+ )?(message|role|turn)|end(s|ing)? with`,
		`user|assistant|model`,
	},
	Pairing: {
		`tool_?result|tool (output|messages?|response|result)|function (call|response)|tool_call_id`,
		`without|no tool|must be followed|must be a response|corresponding|preceding|number of|not found`,
	},
	CallID: {
		`tool[ _]?(calls?|use)\W?[ _.]?ids?|call[ _]id`,
		`length|pattern|characters|alphanumeric|unique|duplicate|too long`,
	},
	ToolName: {
		`(function|tool_?use|function_?call|tool)[ ._]name|\nname$`,
		`pattern|characters|empty|too long`,
	},
	Arguments: {`arguments`, `json|pars|unterminated|dict|mapping|object|invalid tool call`},
	EmptyContent: {
		`content|text|message|parts|tool_calls`,
		`empty|blank|whitespace|\bnull\b|<nil>|not none|at least (one|1)|must be set`,
	},
	ContentList: {`(be|expected) (a |of type )?(valid )?.?str(ing)?([^\w ]| but)|unmarshal array|` +
		`concatenate str`},
	ImageRole: {
		images,
		`for (user )?messages with role|image field for user messages|` +
			`(in|for) (a )?(tool|assistant) (message|result)|multimodal function responses`,
		unsupported + `|only`,
	},
	MissingReasoning: {`reasoning_content`, missing},
	MissingSignature: {
		`(thought_|thinking.)?signature|\.thinking|thinking block|expected .thinking`,
		missing + `|but found`,
	},
	Reasoning: {
		`reasoning[ _]?(content|block|part|item)|contain (thinking|reasoning)|both content and thinking`,
		unsupported + `|cannot`,
	},
	CacheMarkers: {`cache_control|cache (point|breakpoint|marker)`, `maximum|at most|too many|come after`},
}
