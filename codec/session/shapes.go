package session

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/codec/session/internal/pi"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

const (
	geminiSignature   = "thoughtSignature|thought_signature"
	thinkingSignature = "thinkingSignature|signature|" + geminiSignature
)

// An inline image or document has its base64 as Text, and its media type as Name. A linked one has only the link.
var (
	inline = wire.Paths{Text: "data", Name: "mimeType|mediaType|media_type"}
	linked = wire.Paths{Text: "url"}

	image          = wire.NewShape(chain.Image, "", inline)
	linkedImage    = wire.NewShape(chain.Image, "", linked).With(driver.DataURL)
	document       = wire.NewShape(chain.File, "", inline)
	linkedDocument = wire.NewShape(chain.File, "", linked).With(driver.DataURL)
)

var (
	text = wire.NewShape(chain.Text, `{"type":"text","text":""}`,
		wire.Paths{Text: "text", Signature: "textSignature|" + geminiSignature})
	thinking = wire.NewShape(chain.Thinking, "", wire.Paths{Text: "thinking", Signature: thinkingSignature})
	// For Chat Completions, pi stores no signature in thinkingSignature, but the name of the member that the reasoning
	// came in, such as "reasoning_content".
	chatThinking = wire.NewShape(chain.Thinking, "",
		wire.Paths{Text: "thinking", Name: "thinkingSignature", Signature: "signature"})
	redacted = wire.NewShape(chain.Thinking, "", wire.Paths{Signature: thinkingSignature + "|data"})
	call     = wire.NewShape(chain.Call, "",
		wire.Paths{ID: "id|" + pi.ResultID, Name: "name", Arguments: "arguments|input", Signature: geminiSignature})
	// A summary from OpenAI's compaction is encrypted, so only the model that made it can read it.
	encryptedSummary = wire.NewShape(chain.Compaction, "", wire.Paths{Signature: "item"})

	result = wire.NewShape(0, `{"role":"toolResult","toolCallId":"","toolName":"unknown","content":[],"isError":true}`,
		wire.Paths{ID: pi.ResultID, Name: "toolName"})
)

func shapeOf(doc *span.Doc, n driver.Node) *wire.Shape {
	switch string(doc.Word(n, "type")) {
	case "text":
		return text
	case "toolCall", "toolUse", "functionCall", "tool_call", "tool_use", "function_call":
		return call
	case "thinking":
		if doc.Kind(doc.Get(n, "redacted")) == 't' {
			return redacted
		}
		switch string(doc.Value(doc.Get(n, "thinkingSignature"))) {
		case `"reasoning"`, `"reasoning_content"`, `"reasoning_text"`:
			return chatThinking
		}
		return thinking
	case "redacted_thinking":
		return redacted
	case "sealedSummary":
		return encryptedSummary
	case "image":
		return image
	case "linkedImage":
		return linkedImage
	case "document":
		if doc.Get(n, "data") == 0 {
			return linkedDocument
		}
		return document
	}
	return wire.Other
}

// stops has the values of stopReason for a reply that did not end normally.
var stops = map[string]chain.Stop{"length": chain.StopLength, "error": chain.StopError, "aborted": chain.StopAborted}
