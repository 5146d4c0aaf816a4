// Package converse is the codec for requests to the Amazon Bedrock Converse API.
package converse

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

// Parse scans a request body.
func Parse(body []byte) (codec.Request, error) { return format.Parse(body) }

var (
	text = wire.NewShape(chain.Text, `{}`, wire.Paths{Text: "text"})
	data = wire.NewShape(chain.Data, "", wire.Paths{Text: "json"})

	image = wire.NewShape(chain.Image, `{}`, wire.Paths{
		Text: "image.source.bytes", Name: "image.format",
	}).Under("image/")
	guardedImage = wire.NewShape(chain.Image, "", wire.Paths{
		Text: "guardContent.image.source.bytes", Name: "guardContent.image.format",
	}).Under("image/")

	document = wire.NewShape(chain.File, "", wire.Paths{
		Name: "document.name", Prose: "document.source.text document.source.content",
		Source: "document.source.bytes", MediaType: "document.format",
	}).Under("application/")
	audio  = wire.File("audio.source.bytes", "audio.format").Under("audio/").With(driver.Recording)
	video  = wire.File("video.source.bytes", "video.format").Under("video/").With(driver.Recording)
	search = wire.NewShape(chain.File, "", wire.Paths{
		Prose: "searchResult.title searchResult.content",
	}).With(driver.Textual)

	call = wire.NewShape(chain.Call, `{}`, wire.Paths{
		ID: "toolUse.toolUseId", Name: "toolUse.name", Arguments: "toolUse.input",
	})
	thinking = wire.NewShape(chain.Thinking, `{}`, wire.Paths{
		Text: "reasoningContent.reasoningText.text", Signature: "reasoningContent.reasoningText.signature",
	})
	redacted = wire.NewShape(chain.Thinking, `{}`, wire.Paths{Signature: "reasoningContent.redactedContent"})

	serverCall   = wire.NewShape(chain.ServerCall, "", wire.Paths{ID: "toolUse.toolUseId", Name: "toolUse.name"})
	serverResult = wire.NewShape(chain.ServerResult, "", wire.Paths{ID: "toolResult.toolUseId"})

	resultPaths  = wire.Paths{ID: "toolResult.toolUseId", Output: "toolResult.content[].text"}
	result       = wire.NewShape(0, `{"toolResult":{}}`, resultPaths)
	failedResult = wire.NewShape(0, `{"toolResult":{"status":"error"}}`, resultPaths)
)

// newBlocks has no shapes for links, because the API accepts only links into S3.
var newBlocks = wire.BlockShapes{
	Text: text, Call: call, Thinking: thinking, Redacted: redacted, Image: image,
	Document: wire.NewShape(chain.File, `{"document":{"format":"pdf","name":"document"}}`, wire.Paths{
		Text: "document.source.bytes",
	}),
}

var grouped = wire.Grouped{
	Content: "content",
	Role:    (*wire.Request).Role, ShapeOf: shapeOf, DecodeResult: decodeResult,
	NewShape: newBlocks.For, EncodeResult: encodeResult,
}

var format = wire.Format{
	History: "messages", OptionalHistory: true, // a request for a stored prompt needs no messages
	Grouped: true, TextAfterResults: true, CountTokens: "input.converse", Members: []string{"role", "content"},
	Stateful:   func(r *wire.Request) bool { return r.Member(r.Body, "promptVariables").Exists() },
	Prompt:     wire.Prompt{Path: "system", ShapeOf: innerShape},
	Vocabulary: vocabulary,
	Decode:     grouped.Decode,
	Encode:     grouped.Encode,
	Message:    wire.RoleMessage,
	Text:       text, Result: result, FailedResult: failedResult,
}

// shapeOf picks the shape by the name of the block's member, since a block has no "type".
func shapeOf(r *wire.Request, block driver.Node, role chain.Role) *wire.Shape {
	if r.Kind(block) != '{' {
		return wire.Other
	}
	for name, n := range r.Members(block) {
		if r.Kind(n) == 'n' {
			continue
		}
		switch string(name) {
		case "text":
			return text
		case "toolUse":
			if string(r.Word(n, "type")) == "server_tool_use" {
				return serverCall
			}
			return call
		case "toolResult":
			if role == chain.Assistant && r.Get(n, "type") != 0 {
				return serverResult
			}
			return result
		case "reasoningContent":
			if r.Get(n, "reasoningText") == 0 {
				return redacted
			}
			return thinking
		case "image":
			return image
		case "guardContent":
			if r.Get(n, "image") != 0 {
				return guardedImage
			}
		case "json":
			return data
		case "document":
			return document
		case "searchResult":
			return search
		case "audio":
			return audio
		case "video":
			return video
		}
	}
	return wire.Other
}

func decodeResult(r *wire.Request, block driver.Node, facts chain.Facts) {
	inner := r.Get(block, "toolResult")
	facts.Failed = string(r.Word(inner, "status")) == "error"
	r.Content(r.Turn(result, block, facts), r.Get(inner, "content"), innerShape)
}

// innerShape is shapeOf for a block inside a result or the system prompt.
func innerShape(r *wire.Request, n driver.Node) *wire.Shape {
	return wire.OnlyKinds(shapeOf(r, n, chain.Result), chain.Text|chain.Image|chain.File|chain.Data)
}

func encodeResult(r *wire.Request, t *chain.Turn) {
	r.StoreContent(t.Origin.Node, "toolResult.content", t, nil, newBlocks.For, false)
}
