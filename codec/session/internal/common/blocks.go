// Package common has what the formats of Gemini CLI and opencode share: the blocks of the
// common form, which both spell otherwise, the comparison of folders, and parts of their writers.
package common

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// DummySignature is what Gemini accepts in place of a call's signature.
const DummySignature = "skip_thought_signature_validator"

// Text returns a text block. Any JSON but a string is spelled out.
func Text(text chain.Value) rawjson.Object {
	return rawjson.Literal(`{"type":"text"}`).With("text", store.AsString(text))
}

// Call returns a tool call.
func Call(id, name, arguments chain.Value) rawjson.Object {
	if !arguments.Exists() {
		arguments = chain.Value("{}")
	}
	return rawjson.Literal(`{"type":"toolCall"}`).With("id", id).With("name", store.AsString(name)).With("arguments", rawjson.Compact(arguments))
}

// Media returns a block for data of a media type.
func Media(mediaType string, base64 chain.Value) rawjson.Object {
	return rawjson.Object{}.WithText("type", typeOf(mediaType, "image")).WithText("mimeType", mediaType).With("data", base64)
}

// Link returns a block for media that is given by its URL.
func Link(mediaType string, url chain.Value) rawjson.Object {
	return rawjson.Object{}.WithText("type", typeOf(mediaType, "linkedImage")).With("url", store.AsString(url))
}

// typeOf gives sound, video and other media a type that no rule knows.
func typeOf(mediaType, ofImage string) string {
	switch {
	case strings.HasPrefix(mediaType, "image/"):
		return ofImage
	case mediaType == "application/pdf":
		return "document"
	}
	return "media"
}
