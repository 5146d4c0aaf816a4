package store

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// These templates, for [rawjson.Fill] and [Builder.Add], are blocks of the common form.
const (
	TextTemplate = `{"type":"text","text":%s}`
	CallTemplate = `{"type":"toolCall","id":%s,"name":%s,"arguments":%s}`
)

// DummySignature is the string that Gemini accepts in place of a call's real signature.
const DummySignature = "skip_thought_signature_validator"

// TextBlock returns a text block. A value that is not a string is shown as its JSON.
func TextBlock(text chain.Value) rawjson.Object {
	return rawjson.Literal(TextTemplate, rawjson.AsString(text))
}

// CallBlock returns a tool call.
func CallBlock(id, name, arguments chain.Value) rawjson.Object {
	if !arguments.Exists() {
		arguments = chain.Value("{}")
	}
	return rawjson.Literal(CallTemplate, id, rawjson.AsString(name), rawjson.Compact(arguments))
}

// MediaBlock returns a block for an attachment that is stored inline.
func MediaBlock(mediaType string, base64 chain.Value) rawjson.Object {
	return rawjson.Literal(inlineTemplate, blockType(mediaType, "image"), chain.Quote(mediaType), base64)
}

const inlineTemplate = `{"type":%s,"mimeType":%s,"data":%s}`

// LinkBlock returns a block for an attachment that is given by its URL.
func LinkBlock(mediaType string, url chain.Value) rawjson.Object {
	return rawjson.Literal(`{"type":%s,"url":%s}`, blockType(mediaType, "linkedImage"), rawjson.AsString(url))
}

// blockType returns the type of the block for an attachment. Audio and video get "media", which rules leave alone.
func blockType(mediaType, ofImage string) chain.Value {
	switch {
	case strings.HasPrefix(mediaType, "image/"):
		return chain.Quote(ofImage)
	case mediaType == "application/pdf":
		return chain.Quote("document")
	}
	return chain.Quote("media")
}

// Texts returns the texts of content that is either one string or a list of text blocks.
func Texts(doc *span.Doc, content driver.Node) (texts []string) {
	if doc.Kind(content) == '"' {
		return []string{doc.Value(content).String()}
	}
	for block := range doc.Items(content) {
		texts = append(texts, doc.Member(block, "text").String())
	}
	return texts
}
