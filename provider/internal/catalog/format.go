package catalog

import (
	"slices"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// formats is a set of wire formats.
type formats uint8

const (
	// NoHistory matches the paths whose requests have a member, such as "input", that only looks like a history.
	NoHistory lazyregexp.Regexp = `(?i)/(embeddings|embed|moderations|rerank)/*$`
	// PrivateLink matches the links to files that a provider stores, which no other can fetch.
	PrivateLink lazyregexp.Regexp = `^https://generativelanguage\.googleapis\.com/`
	// ChatSettings are settings that only Chat Completions has, among the APIs whose history is "messages".
	ChatSettings = "stop|n|seed|user|logprobs|response_format|stream_options|reasoning_effort|" +
		"frequency_penalty|presence_penalty"
	// NotPDF matches the links to files that are not to be taken for PDFs when they come without a media type.
	NotPDF lazyregexp.Regexp = `(?i)[/.]youtu(be\.com|\.be)/|` +
		`\.(png|jpe?g|gif|webp|[ct]sv|txt|md|html?|json|xml|docx?|xlsx?|pptx?|mp[34]|wav|ogg|mov|webm)($|[?#])`
	// StoresHistory matches the paths that store, count or score messages, and do not answer them.
	StoresHistory lazyregexp.Regexp = `(?i)[/:](cachedContents|threads|threads/runs|tokenize|pooling|classify|` +
		`(count|compute|input)[-_]?tokens|compact)/*$`
)

// A Format is one wire format.
type Format struct {
	bit formats
	// Names are the API names that mean this format, the usual one first.
	Names []string
	Parse func([]byte) (codec.Request, error)
	// Endpoints are the URL paths that take requests in this format.
	Endpoints []Endpoint
	// History is the member that holds its messages.
	History string
	// Marks are members that tell this format from others. Each is a path, in which "[]" stands for any
	// element. It may end in a value, as in "messages[].content[].type=tool_use", or in "!" and a member
	// that is absent. Hints are weaker marks, which clients also send to other APIs.
	Marks, Hints []string
	// Foreign, in the same notation, rules the format out for a body that has none of its marks.
	Foreign []string
	// Usual is set if the format is assumed for its History member, unless another format's mark is found.
	Usual bool
	// Prompt is the member that holds the system prompt, if the history does not.
	Prompt string
	// Tools says how the format declares functions, and Choice how it says which of them to call.
	Tools  ToolForm
	Choice ChoiceForm
	// BlockExtras and MessageExtras are the members that mean something, but have no form in another API.
	BlockExtras, MessageExtras []string
	// FailureMark is the member that says that a result is an error, and ImageDetail the one that says how closely
	// to look at an image.
	FailureMark, ImageDetail string
	// Streams is set if the member "stream", and not the URL, asks for a stream, and StreamsByDefault if its absence
	// does too.
	Streams, StreamsByDefault bool
	// OptionalIDs is set if calls and results may go without ids.
	OptionalIDs bool
	// OutputLimit is the path of the limit on the tokens of the answer.
	OutputLimit string
	// Strict is what the strictest servers of the format demand.
	Strict Strict
	// signers are the other formats whose signatures are valid in this one.
	signers formats
	needs   []need
}

// An Endpoint matches the URL paths that end in Suffix, ignoring case.
type Endpoint struct {
	Suffix string
	// If they are set, the path must also contain Within, and must not contain Outside.
	Within, Outside string
	// ModelAfter is the text after which the path names the model, as in /models/ID:generateContent.
	ModelAfter string
	// Models, if set, limits the endpoint to the model ids that it matches.
	Models lazyregexp.Regexp
}

// Name returns the usual spelling of the format, or "" for nil.
func (f *Format) Name() string {
	if f == nil {
		return ""
	}
	return f.Names[0]
}

// FormatOf returns the format of an API, or nil.
func FormatOf(api string) *Format {
	for _, f := range Formats {
		if slices.Contains(f.Names, api) {
			return f
		}
	}
	return nil
}
