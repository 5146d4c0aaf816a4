package store

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// These templates, for [rawjson.Fill] and [Builder.Add], are the blocks of the common form. An attachment has either a
// media type and base64, or a URL. The item of a sealed summary is a string, since it must go back unchanged.
const (
	Text       = `{"type":"text","text":%s,"textSignature":%s}`
	Thinking   = `{"type":"thinking","thinking":%s,"thinkingSignature":%s,"redacted":%s}`
	Call       = `{"type":"toolCall","id":%s,"name":%s,"arguments":%s,"thoughtSignature":%s}`
	Attachment = `{"type":%s,"mimeType":%s,"data":%s,"url":%s}`
	Sealed     = `{"type":"sealedSummary","item":%s}`
	Hosted     = `{"type":"hostedCall","item":%s}`
)

// DummySignature is the string that Gemini accepts in place of a call's real signature.
const DummySignature = "skip_thought_signature_validator"

// CallBlock returns a tool call. The signature may be nil.
func CallBlock(id, name, arguments, signature chain.Value) rawjson.Object {
	if !arguments.Exists() {
		arguments = chain.Value("{}")
	}
	return rawjson.Literal(Call, id, rawjson.AsString(name), rawjson.Compact(arguments), signature)
}

// MediaBlock returns a block for an attachment that is given by its base64 or, if that is nil, by its URL. Audio and
// video get the type "media", which rules leave alone.
func MediaBlock(mediaType string, base64, url chain.Value) rawjson.Object {
	kind := "media"
	switch isImage := strings.HasPrefix(mediaType, "image/"); {
	case isImage && base64 == nil:
		kind = "linkedImage"
	case isImage:
		kind = "image"
	case mediaType == "application/pdf":
		kind = "document"
	}
	if base64 == nil {
		return rawjson.Literal(Attachment, chain.Quote(kind), nil, nil, rawjson.AsString(url))
	}
	return rawjson.Literal(Attachment, chain.Quote(kind), chain.Quote(mediaType), base64)
}

// Texts returns the texts of the content at a path, which is either one string or a list of text blocks.
func Texts(o rawjson.Object, path string) (texts []string) {
	if o.Get(path).IsString() {
		return []string{o.Text(path)}
	}
	for block := range o.Items(path) {
		texts = append(texts, block.Text("text"))
	}
	return texts
}
