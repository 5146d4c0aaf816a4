// Package chat is the codec for OpenAI Chat Completions requests, and for those to
// the many servers that speak the same format.
package chat

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

// Parse scans a request body.
func Parse(body []byte) (codec.Request, error) { return format.Parse(body) }

var (
	text      = wire.NewShape(chain.Text, `{"type":"text","text":""}`, wire.Paths{Text: "text"})
	image     = wire.NewShape(chain.Image, `{"type":"image_url"}`, wire.Paths{Text: "image_url.url"}).With(driver.DataURL)
	flatImage = wire.NewShape(chain.Image, "", wire.Paths{Text: "image_url"}).With(driver.DataURL)
	fullImage = image.With(driver.Unscaled)
	chunk     = wire.NewShape(chain.Thinking, "", wire.Paths{}) // Mistral puts thinking among the content parts

	audio            = wire.File("input_audio.data", "input_audio.format").Under("audio/").With(driver.Recording)
	video            = wire.File("video_url.url", "").With(driver.Recording)
	file, linkedFile = wire.File("file.file_data", "file.format"), wire.File("document_url", "")

	call = wire.NewShape(chain.Call, `{"id":"","type":"function"}`, wire.Paths{
		ID: "id", Name: "function.name", Arguments: "function.arguments",
		Signature: "extra_content.google.thought_signature",
	}).With(driver.Quoted)
	customCall = wire.NewShape(chain.Call, "", wire.Paths{ID: "id", Name: "custom.name", Prose: "custom.input"})
	result     = wire.NewShape(0, `{"role":"tool"}`, wire.Paths{ID: "tool_call_id", Output: "content"})

	// These blocks come from other members of the message than "content" and "tool_calls".
	detail     = wire.NewShape(chain.Thinking, "", wire.Paths{Text: "text|summary", Signature: "signature|data"})
	reasonings = [...]member{
		{"reasoning_content", wire.Bare(chain.Thinking)},
		{"reasoning", wire.Bare(chain.Thinking)},
	}
	otherReplies = [...]member{
		{"function_call", wire.Bare(chain.OtherKind)},
		{"audio", wire.Bare(chain.OtherKind)},
		{"refusal", wire.Bare(chain.OtherKind)},
	}
)

// A member is a member of a message whose whole value is decoded as one block.
type member struct {
	name  string
	shape *wire.Shape
}

var format = wire.Format{
	History:    "messages",
	Vocabulary: vocabulary,
	Resumed:    func(r *wire.Request) bool { return r.Member(r.Body, "continue_final_message").Is("true") },
	Members: []string{
		"role", "content", "tool_calls", "reasoning", "reasoning_content", "reasoning_details",
		"function_call", "audio", "refusal",
	},
	Ignored: []string{"name", "id", "type", "status", "index", "cache_control", "provider_specific_fields"},
	Decode:  decode,
	Encode:  encode,
	Message: wire.RoleMessage,
	Text:    text, Result: result,
}

// common has the members that nearly all messages consist of. One pass over them is faster than a search for each.
type common struct {
	node, content, calls driver.Node
	role                 []byte
	hasMore              bool
}

func decode(r *wire.Request, n driver.Node) {
	m := common{node: n}
	for name, value := range r.Members(n) {
		switch string(name) {
		case "role":
			m.role = r.Value(value).Bytes()
		case "content":
			m.content = value
		case "tool_calls":
			m.calls = value
		default:
			m.hasMore = true
		}
	}
	if string(m.role) == "tool" {
		r.Output(r.Turn(result, n, chain.Facts{Role: chain.Result}), m.content, shapeOf)
		return
	}
	role := wire.RoleNamed(m.role)
	switch t := r.Turn(wire.Plain, n, chain.Facts{Role: role}); {
	case role == chain.Assistant, role == chain.OtherRole && r.Roleless(n):
		decodeReply(r, t, &m)
	case role != chain.OtherRole:
		r.Content(t, m.content, shapeOf)
	}
}

func decodeReply(r *wire.Request, t *chain.Turn, m *common) {
	if m.hasMore {
		decodeMembers(r, t, m.node, reasonings[:])
		for n := range r.Items(r.Get(m.node, "reasoning_details")) {
			r.Block(t, detail, n)
		}
	}
	r.Content(t, m.content, shapeOf)
	for n := range r.Items(m.calls) {
		if r.Get(n, "function") != 0 {
			r.Block(t, call, n)
		} else {
			r.Block(t, customCall, n)
		}
	}
	if m.hasMore {
		decodeMembers(r, t, m.node, otherReplies[:])
	}
}

func decodeMembers(r *wire.Request, t *chain.Turn, message driver.Node, members []member) {
	for _, m := range members {
		if n := r.Get(message, m.name); n != 0 && !r.Value(n).Empty() {
			r.Block(t, m.shape, n)
		}
	}
}

func shapeOf(r *wire.Request, n driver.Node) *wire.Shape {
	switch string(r.Word(n, "type")) {
	case "text":
		return text
	case "image_url":
		if r.Kind(r.Get(n, "image_url")) == '"' {
			return flatImage
		}
		if wire.AsksForDetail(r.Member(n, "image_url.detail")) {
			return fullImage
		}
		return image
	case "thinking":
		return chunk
	case "input_audio":
		return audio
	case "video_url":
		return video
	case "file":
		return file
	case "document_url":
		return linkedFile
	}
	return wire.Other
}
