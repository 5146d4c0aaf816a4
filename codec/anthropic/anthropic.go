// Package anthropic is the codec for requests to the Anthropic Messages API.
package anthropic

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

// Parse scans a request body.
func Parse(body []byte) (codec.Request, error) { return format.Parse(body) }

const source, mediaType = "source.data|url", "source.media_type"

var (
	inline = wire.Paths{Text: "source.data", Name: mediaType, Source: source, MediaType: mediaType}
	linked = wire.Paths{Text: "source.url"}

	text      = wire.NewShape(chain.Text, `{"type":"text","text":""}`, wire.Paths{Text: "text"})
	image     = wire.NewShape(chain.Image, `{"type":"image","source":{"type":"base64"}}`, inline)
	fullImage = image.With(driver.Unscaled)
	call      = wire.NewShape(chain.Call, `{"type":"tool_use"}`, wire.Paths{ID: "id", Name: "name", Arguments: "input"})

	thinking = wire.NewShape(chain.Thinking, `{"type":"thinking"}`, wire.Paths{
		Text: "thinking", Signature: "signature",
	})
	redacted = wire.NewShape(chain.Thinking, `{"type":"redacted_thinking"}`, wire.Paths{Signature: "data"})

	serverCall   = wire.NewShape(chain.ServerCall, "", wire.Paths{ID: "id", Name: "name"})
	serverResult = wire.NewShape(chain.ServerResult, "", wire.Paths{
		ID: "tool_use_id", Nested: "content content.content content.content.source.content",
	})
	mcpResult  = wire.NewShape(chain.ServerResult, "", wire.Paths{ID: "tool_use_id", Prose: "content", Nested: "content"})
	compaction = wire.NewShape(chain.Compaction, "", wire.Paths{Text: "content"})

	document = wire.NewShape(chain.File, "", wire.Paths{
		Prose: "source.content", Nested: "source.content", Source: source, MediaType: mediaType,
	})
	textDocument = wire.NewShape(chain.File, "", wire.Paths{Prose: "source.data"})
	search       = wire.NewShape(chain.File, "", wire.Paths{
		Prose: "title content", Nested: "content",
	}).With(driver.Textual)

	other        = wire.NewShape(chain.OtherKind, "", wire.Paths{Nested: "content"})
	resultPaths  = wire.Paths{ID: "tool_use_id", Output: "content"}
	result       = wire.NewShape(0, `{"type":"tool_result"}`, resultPaths)
	failedResult = wire.NewShape(0, `{"type":"tool_result","is_error":true}`, resultPaths)
)

var newBlocks = wire.BlockShapes{
	Text: text, Call: call, Thinking: thinking, Redacted: redacted, Image: image,
	Document:       wire.NewShape(chain.File, `{"type":"document","source":{"type":"base64"}}`, inline),
	LinkedDocument: wire.NewShape(chain.File, `{"type":"document","source":{"type":"url"}}`, linked),
	LinkedImage:    wire.NewShape(chain.Image, `{"type":"image","source":{"type":"url"}}`, linked),
}

var grouped = wire.Grouped{
	Content: "content", Strings: true,
	Role: (*wire.Request).Role, ShapeOf: shapeOf, DecodeResult: decodeResult,
	NewShape: newBlocks.For, EncodeResult: encodeResult,
}

var format = wire.Format{
	History: "messages", Grouped: true, TextAfterResults: true,
	Prompt:     wire.Prompt{Path: "system", Strings: true, ShapeOf: innerShape},
	Vocabulary: vocabulary,
	Stateful: func(r *wire.Request) bool {
		return r.Member(r.Body, "thread").Exists() && !r.Member(r.Body, "thread.type").Is("create")
	},
	Resumed: wire.AnySet("resumption.token", "fallback_credit_token"),
	Members: []string{"role", "content"},
	Ignored: []string{"id", "type", "model", "usage", "stop_reason", "cache_control"},
	Nested:  innerShape,
	Echoed:  []string{"toolset_name"},
	Decode:  grouped.Decode,
	Encode:  grouped.Encode,
	Message: wire.RoleMessage,
	Text:    text, Result: result, FailedResult: failedResult,
}

func shapeOf(r *wire.Request, n driver.Node, _ chain.Role) *wire.Shape {
	kind := r.Word(n, "type")
	switch string(kind) {
	case "text":
		return text
	case "tool_use":
		return call
	case "tool_result":
		return result
	case "thinking":
		return thinking
	case "redacted_thinking":
		return redacted
	case "image":
		if asked := r.Member(n, "transformations.oversized_image"); asked.Exists() && !asked.Is("downsize") {
			return fullImage
		}
		return image
	case "document":
		if string(r.Word(r.Get(n, "source"), "type")) == "text" {
			return textDocument
		}
		return document
	case "search_result":
		return search
	case "server_tool_use", "mcp_tool_use":
		return serverCall
	case "mcp_tool_result":
		return mcpResult
	case "compaction":
		return compaction
	}
	if bytes.HasSuffix(kind, []byte("_tool_result")) {
		return serverResult
	}
	return other
}

func decodeResult(r *wire.Request, n driver.Node, facts chain.Facts) {
	status := r.Word(n, "status")
	facts.Failed = r.Kind(r.Get(n, "is_error")) == 't' || string(status) == "failed"
	facts.Running = string(status) == "running"
	r.Output(r.Turn(result, n, facts), r.Get(n, "content"), innerShape)
}

// innerShape is shapeOf for a block inside a result, another block or the system prompt.
func innerShape(r *wire.Request, n driver.Node) *wire.Shape {
	return wire.OnlyKinds(shapeOf(r, n, chain.Result), chain.Text|chain.Image|chain.File)
}

func encodeResult(r *wire.Request, t *chain.Turn) {
	r.StoreContent(t.Origin.Node, "content", t, nil, newBlocks.For, true)
}
